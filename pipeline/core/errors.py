"""Exceptions shared by the pipeline and the application."""


class UserError(Exception):
    """An error that the user can correct. The message is one sentence with cause and remedy."""


class VisitorError(UserError):
    """A `UserError` that pages translate. `template` has a %(name)s for each of `values`."""

    def __init__(self, template: str, **values: object) -> None:
        super().__init__(template % values)
        self.template = template
        self.values = values
