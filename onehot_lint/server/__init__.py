"""The language server: a front end beside the command, which needs the `editor` extra."""
