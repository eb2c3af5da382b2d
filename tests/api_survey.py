"""Follows the engine's requests, type by type, through the survey of Live's API."""

import json
import re

SONG, APP = "Song.Song", "Application.Application"
# The survey could not see into these lists, which were empty or held several classes.
ELEMENTS = {"chains": "Chain.Chain", "return_chains": "Chain.Chain", "devices": "Device.Device"}


class NotInLive(Exception):
    pass


def numbers(version):
    return tuple(map(int, version.split(".")))


class Survey:
    """A type is a class's name, or a list that holds the type of its elements."""

    def __init__(self, path):
        survey = json.loads(path.read_text(encoding="utf-8"))
        self.classes, self.functions = survey["classes"], survey["functions"]
        self._dumps = [numbers(version) for version in survey["versions"]]

    def member(self, owner, name, version=None):
        """Its entry in that Live, or else in any, on any class that an `owner` may be."""
        if isinstance(owner, str) and owner in self.classes:
            related = [owner, *self.classes[owner]["bases"]]
            related += [key for key, each in self.classes.items() if owner in each["bases"]]
            for each in (self.classes.get(key, {}) for key in related):
                entry = each.get("properties", {}).get(name) or each.get("methods", {}).get(name)
                if entry and (version is None or self._is_in(entry, version)):
                    return entry
        raise NotInLive(f"{owner} has no {name} in {version or 'any version'}")

    def follow(self, owner, path, version=None):
        for part in path:
            if isinstance(part, str):
                entry = self.member(owner, part, version)
                if "overloads" in entry:
                    raise NotInLive(f"{owner}.{part} is a method")
                owner = self.type_named(entry["type"])
                if "Vector" in owner:
                    owner = [ELEMENTS.get(part) or entry.get("element")]
            elif isinstance(owner, list):
                (owner,) = owner
            else:
                raise NotInLive(f"{owner} is not a list")
        return owner

    def check_settable(self, owner, path, version):
        entry = self.member(self.follow(owner, path[:-1], version), path[-1], version)
        if not entry.get("settable") or version < numbers(entry.get("settable_since", "0")):
            raise NotInLive(f"{path[-1]} cannot be set in {version}")

    def returned_by(self, owner, path, argument_count, version):
        entry = self.member(self.follow(owner, path[:-1], version), path[-1], version)
        dump = self._dump(version)
        older = (each for each in entry.get("older", ()) if dump <= numbers(each["until"]))
        for overload in next(older, entry).get("overloads", ()):
            required = sum(not argument.get("optional") for argument in overload["args"])
            if required <= argument_count <= len(overload["args"]):
                return self.type_named(overload["returns"])
        raise NotInLive(f"{path[-1]} cannot be called with {argument_count} arguments")

    def type_named(self, text):
        name = re.sub(r" \| None", "", str(text))
        return f"{name}.{name}" if f"{name}.{name}" in self.classes else name

    def _dump(self, version):
        return max(dump for dump in self._dumps if dump <= version)

    def _is_in(self, entry, version):
        dump = self._dump(version)
        return (
            numbers(entry["since"]) <= version
            and dump <= numbers(entry.get("last_seen", "999"))
            and dump not in map(numbers, entry.get("absent_in", ()))
        )


def shapes_sent(live):
    """The log leaves them out, since every read has the same."""
    return live("__import__('sys').modules['Setwright.handlers.fields'].LATEST.specs")


class Inspector:
    """Checks one run's exchanges in order, learning the class behind each id on the way."""

    def __init__(self, survey, version, shapes):
        self.survey, self.version, self.shapes = survey, version, shapes
        self.class_of = {"song": SONG, "app": APP}
        #: The names of the members that were set or called.
        self.written = set()

    def exchange(self, request, body):
        if request["op"] == "read":
            self._shape(self.shapes, "song", SONG, set())
            self._learn(self.shapes, "song", SONG, body)
        elif request["op"] == "search":
            for search in request["searches"]:
                self.survey.member(self._value(search["parameter"]), "str_for_value", self.version)
        elif request["op"] == "batch":
            for step in request["steps"] + request["tidy"]:
                self.step(step)
            self.exchange(request["read"], body["read"])

    def step(self, step):
        survey, version, path = self.survey, self.version, step["path"]
        owner = self.class_of[step["on"]]
        for value in [*path, *step.get("args", ()), step.get("value"), step.get("parameter")]:
            self._value(value)
        survey.follow(owner, step.get("menu", ()), version)
        if step["do"] == "set":
            # An accessor's calls are in the script, whose every member is checked by name.
            if "via" not in step:
                survey.check_settable(owner, path, version)
            self.written.add(path[-1])
            return
        if step["do"] == "call":
            found = survey.returned_by(owner, path, len(step["args"]), version)
            self.written.add(path[-1])
        else:
            found = survey.follow(owner, path, version)
        if "each" in step:
            survey.follow(found, [0, *step["each"]], version)
        if "notes" in (step["do"], step.get("as")):
            survey.member(found, "get_all_notes_extended", version)
        if step["do"] == "envelope":
            survey.member(found, "create_automation_envelope", version)
        if "new_in" in step:
            (found,) = self._value(step["new_in"])
        if "bind" in step:
            survey.member(found, "_live_ptr", version)
            self.class_of[step["bind"]] = found

    def _value(self, value):
        if isinstance(value, dict) and "index_of" in value:
            if self.survey.follow(SONG, [value["in"], 0]) != self.class_of[value["index_of"]]:
                raise NotInLive(f"{value} is looked for in the wrong list")
        elif isinstance(value, dict) and "path" in value:
            return self.survey.follow(self.class_of[value["id"]], value["path"], self.version)
        return None

    def _element(self, owner, field):
        found = self.survey.follow(owner, field["path"])
        found = found[0] if isinstance(found, list) else found
        return self.survey.follow(found, field.get("each", ()))

    def _shape(self, shapes, name, owner, seen):
        """A read may ask for what only some versions or devices have: that reads as an error."""
        seen.add((name, owner))
        for field in shapes[name]:
            if "if" in field:
                self.survey.follow(owner, field["if"])
            if "path" in field:
                found = self._element(owner, field)
                if "shape" in field and (field["shape"], found) not in seen:
                    self._shape(shapes, field["shape"], found, seen)

    def _learn(self, shapes, name, owner, read):
        if isinstance(read, list):
            for each in read:
                self._learn(shapes, name, owner, each)
        elif isinstance(read, dict):
            if isinstance(read.get("id"), str):
                self.class_of[read["id"]] = owner
            for field in shapes[name]:
                if "shape" in field and "among" not in field and read.get(field["key"]):
                    element = self._element(owner, field)
                    self._learn(shapes, field["shape"], element, read[field["key"]])
