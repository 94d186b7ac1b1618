"""The errors that the library raises. Each message names the cause and the cure."""


class ZooError(Exception):
    """A mistake that the caller can mend."""


class ConfigError(ZooError):
    """A setting, name or preset that does not exist or cannot work."""


class DataError(ZooError):
    """A file that is missing, or does not hold what it should."""


class DownloadError(DataError):
    """Data or an encoder that is not on disk and cannot be fetched."""


class QueryError(ZooError):
    """SQL that cannot be read, expressed or run."""


class RunError(ZooError):
    """A run folder or an export that cannot be used."""


class TerminatedError(KeyboardInterrupt):
    """SIGTERM stopped a run."""


class ProgramError(ZooError):
    """An arithmetic program that cannot be read or run."""
