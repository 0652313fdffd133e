"""What the commands share: flags, flagfiles and error reporting."""
