"""What a program would read when it runs: settings, tables and folders. Nothing here knows an ML library."""


class UnreadError(Exception):
    """Why an input is unknown. The cause may be published, so it quotes nothing of the input."""
