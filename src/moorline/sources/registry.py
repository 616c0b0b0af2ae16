"""The sources for other operators' resources. A new one is a module and an entry here."""

from moorline.sources.source import Source

SOURCES: tuple[Source, ...] = ()
