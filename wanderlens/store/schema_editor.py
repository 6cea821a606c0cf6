"""The sqlite-utils database that migrations receive."""

import re
import sqlite3
from typing import override

import sqlite_utils


class SchemaEditor(sqlite_utils.Database):
    """A database in an open transaction, with a faster `executescript`."""

    @override
    def executescript(self, sql: str) -> sqlite3.Cursor:
        """Execute the statements of `sql` without committing.

        The base class tests for a statement's end after every character, which adds a tenth of a
        second to the creation of a data directory.
        """
        statement = ""
        for fragment in re.split("(?<=;)", sql):
            statement += fragment
            if sqlite3.complete_statement(statement):
                self.execute(statement)
                statement = ""
        return self.execute(statement)
