"""From a video file or a camera to poses. It needs the extra ``video``."""
