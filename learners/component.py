"""What every replaceable part of a model, and every config key, says of itself."""

import traceback
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict, Field
from pydantic.fields import FieldInfo

PLUGIN_NOTE = "in the plug-in "

Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    """Settings that refuse unknown keys, NaN, and values of the wrong type."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True)


def setting(
    default: Any,
    label: str,
    description: str,
    *,
    clause: str = "",
    off_clause: str | None = None,
    always_stated: bool = False,
    can_be_scheduled: bool = False,
    slider: tuple[float, float, float] | None = None,
    **limits: Any,
) -> Any:
    """Declare a config key. The reference, figures, pages, methods and schedule all read this.

    `label` heads its axis or control, with any unit in brackets. `clause` is its sentence in the
    methods paragraph: `{key}` is the value of a key of its section, `{key:example}` counts
    examples, and `{unit}` is the space's. The clause is stated where the key has an effect and
    is not at its default, or if `always_stated`. `off_clause` replaces it at the default, where it
    would be false. `slider` gives the lowest usual value, the highest, and a step. `limits` are
    pydantic's, such as `ge=0`.
    """
    said: dict[str, Any] = {
        "clause": clause,
        "off_clause": off_clause,
        "always_stated": always_stated,
        "can_be_scheduled": can_be_scheduled,
        "slider": slider and list(slider),
    }
    return Field(default, title=label, description=description, json_schema_extra=said, **limits)


class Key(NamedTuple):
    """What `setting` was told of a key. One made with pydantic's `Field` gets these defaults."""

    label: str
    clause: str = ""
    off_clause: str | None = None
    always_stated: bool = False
    can_be_scheduled: bool = False
    slider: list[float] | None = None

    @classmethod
    def of(cls, name: str, field: FieldInfo) -> "Key":
        extra: Any = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
        said = {item: extra[item] for item in cls._field_defaults if item in extra}
        return cls(field.title or in_words(name), **said)


def keys_of(settings: type[BaseModel]) -> dict[str, Key]:
    """The keys of a section or a component, by the names that a config gives them."""
    fields = {field.alias or name: field for name, field in settings.model_fields.items()}
    return {name: Key.of(name, field) for name, field in fields.items()}


def in_words(name: str) -> str:
    """Such as `Width bias` for `width_bias`."""
    return name[:1].upper() + name[1:].replace("_", " ")


class Component:
    """A space, learner, scheme, production rule or game: a part that a config chooses by name.

    Nothing else tests for it by that name. Its class methods are given what it runs under: a
    learner its `Blueprint`, a space its `Settings`, and the others the model's `Phase`.
    """

    Settings: ClassVar[type[Section]] = Section
    """Its own config keys."""
    phrase: ClassVar[str] = ""
    """What it is or does, as part of a sentence of the methods paragraph."""
    details: ClassVar[str] = ""
    """How it works, for the ODD description: sentences with no first capital or last stop."""
    citations: ClassVar[tuple[str, ...]] = ()
    """The full references of the works that `phrase` names."""
    defaults: ClassVar[dict[str, Any]] = {}
    """Other keys whose default it changes, such as `{"population.network": "ring"}`."""
    clauses: ClassVar[dict[str, str]] = {}
    """Other keys whose meaning it changes, each with its clause of the methods, or with none."""

    @classmethod
    def check(cls, phase: Any, /) -> None:
        """Raise `ValueError` if it cannot run with these settings. Runs before any run starts."""

    @classmethod
    def warning(cls, phase: Any, /) -> str | None:
        """A warning, if it can run with these settings but they look like a mistake."""
        return None

    @classmethod
    def unused(cls, phase: Any, /) -> dict[str, str]:
        """Dotted keys that it leaves without effect, each with the reason."""
        return {}


def name_the_plugin(error: Exception, plugins: Mapping[type, str]) -> None:
    """Add a note to an error that arose in a method of a plug-in, the innermost if several."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for frame in reversed(frames):
        if name := plugins.get(type(frame.f_locals.get("self"))):
            note_plugin(error, name)
            return


def note_plugin(error: Exception, name: str) -> None:
    """Say which plug-in an error arose in, unless that has been said. The error keeps its type."""
    if plugin_of(error) is None:
        error.add_note(PLUGIN_NOTE + name)


def plugin_of(error: BaseException) -> str | None:
    """The name that `note_plugin` gave."""
    for note in getattr(error, "__notes__", ()):
        if note.startswith(PLUGIN_NOTE):
            return str(note.removeprefix(PLUGIN_NOTE))
    return None
