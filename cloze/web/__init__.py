"""The teacher's page. It makes the same calls as the commands, and has no rules of its own about exams.

The server keeps no one's work. Each tab holds its own and sends it with every request, and gets back HTML to show.
"""
