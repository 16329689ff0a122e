"""Memory: the one door to a store, for programs, the command line and the pages."""

from neotoma_core.api.memory.entities import Entities
from neotoma_core.api.memory.log import Log
from neotoma_core.api.memory.owning import Owning
from neotoma_core.api.memory.querying import Clock as Clock
from neotoma_core.api.memory.querying import Querying
from neotoma_core.api.memory.recalling import Recalling
from neotoma_core.api.memory.writing import Writing


class Memory(Writing, Entities, Querying, Recalling, Log, Owning):
    """A store, opened as the owner or, under any other name, as an agent.

    Wherever a method takes an entity's id, a name or a key that only one entity has works too.
    Every refusal is a `NeotomaError`, and stores nothing.
    """
