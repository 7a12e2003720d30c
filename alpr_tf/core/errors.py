"""The errors that users can mend. The command line prints them without a traceback."""


class AlprError(ValueError):
    """Something is wrong with an input, and the message says what."""


class ImageError(AlprError):
    """A photo can't be read."""


class VideoError(AlprError):
    """A video or stream can't be read to its end."""


class PresetError(AlprError):
    """A model can't be found, opened or written."""


class LabelError(AlprError):
    """A label file can't be used."""
