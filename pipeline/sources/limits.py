"""Input limits, each far above the values in real data, and batch sizes that bound memory use."""

MAX_FIELD_BYTES = 100_000
MAX_TAGS_PER_PHOTO = 1_000  # Flickr allows 75.
MAX_RECORD_LENGTH = 4_000_000  # characters in a line, a quoted field or an XML element
MAX_COMPRESSION_RATIO = 200  # Photo tables have ratios from 3 to 15.
MIN_DECOMPRESSION_QUOTA_BYTES = 100_000_000  # Up to this size, any ratio is accepted.
MAX_ARCHIVE_DEPTH = 4
MAX_JSON_DEPTH = 100
MAX_POSITION_UNCERTAINTY_M = 1_000

ROW_BATCH_SIZE = 100_000
RECORD_BATCH_SIZE = 20_000  # Python objects use ten times the memory of data-frame rows.
FILE_BATCH_SIZE = 500
