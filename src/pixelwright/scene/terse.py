"""Fields that are advertised by their type alone, to keep the scene's schema in its budget."""

from dataclasses import dataclass

from pydantic import GetJsonSchemaHandler
from pydantic_core import CoreSchema

from pixelwright.models import JsonObject


@dataclass(frozen=True)
class Terse:
    """An annotation. The exact schema stays beside the loose one, for errors and the reference."""

    type: str = "object"

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonObject:
        return {"anyOf": [{"type": self.type}, handler(schema)]}
