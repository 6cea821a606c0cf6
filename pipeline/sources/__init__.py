"""File readers and web crawlers, all of which produce tables in `PHOTO_SCHEMA`.

A reader yields *raw tables*: uncleaned columns named as the keys of `columns.HEADER_ALIASES`.
`cleaning` converts raw tables to photos.
"""
