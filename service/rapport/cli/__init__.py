"""The `rapport` command. Modules here import the server only when a command needs it."""
