import io
from dataclasses import dataclass
from datetime import UTC

import pytest

from neotoma_core.importers import Options, Parsed, Row, Unread, read
from neotoma_core.model.schema.definition import parse_schema
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.paths import ROOT

STOCK = """
name = "stock"
[fields.units]
type = "integer"
[fields.price]
type = "decimal"
[fields.shelves]
type = "text"
list = true
"""


@dataclass
class Result:
    parsed: Parsed
    rows: list[Row]
    unread: list[Unread]
    catalog: Catalog

    @property
    def records(self):
        return [{key: value for key, value in row.record.items() if key != "entity_type"} for row in self.rows]

    @property
    def fields(self):
        """Return the values that the schema admits, for each row."""
        return [self.catalog.lens(row.record["entity_type"]).read(row.record, {}, UTC).values for row in self.rows]

    @property
    def warnings(self):
        return "\n".join(map(str, self.parsed.warnings))

    def column(self, key):
        return [row.record.get(key) for row in self.rows]


@pytest.fixture(scope="session")
def load():
    """Return a function that reads text or bytes as a file, with the built-in types and one of an owner's own."""
    texts = [path.read_text(encoding="utf-8") for path in sorted((ROOT / "schemas").glob("*.toml"))]
    schemas = [parse_schema(text, "schema") for text in [*texts, STOCK]]

    def load(content, entity_type="contact", name="file.csv", **options):
        catalog = Catalog(schemas)
        stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
        parsed = read(stream, name, Options(entity_type, **options), catalog)
        found = list(parsed.rows)
        rows = [row for row in found if isinstance(row, Row)]
        return Result(parsed, rows, [row for row in found if isinstance(row, Unread)], catalog)

    return load
