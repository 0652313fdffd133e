"""`python -m cloze.train` is `cloze train`."""

from cloze.commands.train import main

if __name__ == "__main__":
    main()
