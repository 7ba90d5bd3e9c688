"""What every layer needs of the machine and the user: errors, messages, files, memory and secrets."""
