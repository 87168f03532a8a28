"""VRML97, and X3D's Classic encoding, as the tree of statements that the same scene gives in XML."""

import re

from formats.x3d.scene.node import MAX_NODES, QUOTED, Node, SceneError, refuse_excess, unquoted
from formats.x3d.scene.vocabulary import STRING_LISTS, STRINGS

_WORD = r'[^\s,"#\[\]{}]'
_BLANK = re.compile(r"(?:[\s,]++|#[^\n]*+)*+")
# A run of numbers is one token, which keeps large meshes quick.
_TOKEN = re.compile(rf"(?P<value>(?:[-+.\d]{_WORD}*+[\s,]*+)++|{QUOTED})|[\[\]{{}}]|{_WORD}++", re.DOTALL)
_BOOLEANS = "TRUE", "FALSE", "true", "false"
_ACCESS = {"field", "exposedField", "initializeOnly", "inputOutput"}
_EVENTS = {"eventIn", "eventOut", "inputOnly", "outputOnly"}
_SKIPPED_WORDS = {"PROFILE": 1, "COMPONENT": 1, "META": 2, "IMPORT": 1, "EXPORT": 1, "AS": 1}
_ROUTE_FIELDS = "fromNode", "fromField", "toNode", "toField"
_MAX_TOKENS = 10 * MAX_NODES


def read_vrml(text: str) -> Node:
    reader, scene = _Reader(text), Node("Scene")
    while reader.token:
        reader.statement(scene, "children", 1)
    return scene


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.start, self.end, self.line = text, 0, 0, 1
        self.token, self.is_value, self.tokens, self.nodes = "start", False, 0, 0
        self.take()

    def take(self) -> str:
        """Return the current token and move to the next, which is empty at the end."""
        taken, blank = self.token, _BLANK.match(self.text, self.end)
        assert blank
        self.line += self.text.count("\n", self.start, blank.end())
        self.start, self.tokens = blank.end(), self.tokens + 1
        match = _TOKEN.match(self.text, self.start)
        if not taken or (not match and self.start < len(self.text)):
            raise SceneError(self.line, "The file ends inside a node or a string.", "Copy or export it again, whole.")
        if self.tokens > _MAX_TOKENS:
            raise SceneError(self.line, f"There are more than {_MAX_TOKENS} words.", "Save the figure alone.")
        self.token, self.end = (match[0], match.end()) if match else ("", self.start)
        self.is_value = bool(match and match["value"]) or self.token in _BOOLEANS
        return taken

    def expect(self, token: str) -> None:
        line, found = self.line, self.take()
        if found != token:
            raise SceneError(line, f"Expected {token} but found {found[:30]!r}.", "Check the brackets before it.")

    def declaration(self, parent: Node, depth: int) -> bool:
        """Read a statement that is not a node, if one comes next."""
        if self.token in _SKIPPED_WORDS:
            for _ in range(_SKIPPED_WORDS[self.take()]):
                self.take()
                while self.token == ":" or self.token[:1].isdigit() or self.token[:1] == ".":  # HAnim : 1, a . b
                    self.take()
        elif self.token == "ROUTE":
            line, _ = self.line, self.take()
            start, _, end = self.dotted(), self.take(), self.dotted()
            parent.add(Node("ROUTE", dict(zip(_ROUTE_FIELDS, (*start, *end), strict=True)), line=line))
        elif self.token == "UNIT":
            _, category, _, factor = (self.take() for _ in range(4))
            parent.add(Node("unit", {"category": category, "conversionFactor": factor}, line=self.line))
        elif self.token in ("PROTO", "EXTERNPROTO"):
            parent.add(self.prototype(depth + 1))
        else:
            return False
        return True

    def dotted(self) -> tuple[str, str]:
        """A node and its field, with or without blanks around the dot."""
        text = self.take()
        while text.endswith(".") or self.token.startswith("."):
            text += self.take().strip()
        node, _, name = text.replace(",", "").partition(".")
        return node.strip(), name.strip()

    def statement(self, parent: Node, held_in: str, depth: int) -> None:
        if self.declaration(parent, depth):
            return
        self.nodes += 1
        refuse_excess(self.line, depth, self.nodes)
        line, word, label = self.line, self.take(), ""
        if word == "USE":
            parent.add(Node("", {"USE": self.take()}, line=line), to=held_in)
        elif word != "NULL":
            if word == "DEF":
                label, word = self.take(), self.take()
            node = Node(word, label=label, line=line)
            self.expect("{")
            while self.token != "}":
                if not self.declaration(node, depth):
                    self.field(node, depth)
            self.take()
            parent.add(node, to=held_in)

    def field(self, node: Node, depth: int) -> None:
        name = self.take()
        if name in _ACCESS | _EVENTS:  # A Script's own field.
            is_event, _, name = name in _EVENTS, self.take(), self.take()
            if is_event and self.token != "IS":
                return
        if self.token == "IS":
            self.take()
            node.add(Node("IS").add(Node("connect", {"nodeField": name, "protoField": self.take()})))
        else:
            self.value(node, name, name, depth)

    def value(self, node: Node, key: str, name: str, depth: int) -> None:
        is_list, words = self.token == "[", []
        if is_list:
            self.take()
        while self.is_value:
            words.append(self.take())
        if is_list:
            while self.token != "]":
                self.statement(node, key, depth + 1)
            self.take()
        elif not words:
            self.statement(node, key, depth + 1)
        is_one_string = len(words) == 1 and words[0].startswith('"') and name not in STRING_LISTS
        if is_one_string and (name in STRINGS or name in ("joints", "channels")):
            node.fields[key] = unquoted(words[0])
        elif words:
            node.fields[key] = " ".join(word.lower() if word in _BOOLEANS else word.strip() for word in words)

    def prototype(self, depth: int) -> Node:
        refuse_excess(self.line, 2 * depth, self.nodes)
        line, is_external = self.line, self.take() == "EXTERNPROTO"
        declared = Node("ExternProtoDeclare" if is_external else "ProtoDeclare", {"name": self.take()}, line=line)
        interface, body = Node("ProtoInterface"), Node("ProtoBody")
        self.expect("[")
        while self.token != "]":
            access, _, name = self.take(), self.take(), self.take()
            field = Node("field", {"name": name}, line=self.line)
            if access in _ACCESS and not is_external:
                self.value(field, "value", name, depth)
            interface.add(field)
        self.take()
        if is_external:
            self.value(declared, "url", "url", depth)
            return declared
        self.expect("{")
        while self.token != "}":
            self.statement(body, "children", depth + 1)
        self.take()
        return declared.add(interface, body)
