"""X3D's XML encoding as a tree of statements. expat is used for the line on which each tag starts."""

from xml.parsers import expat

from formats.x3d.scene.node import Node, SceneError, refuse_excess


def read_xml(data: bytes) -> Node:
    parser, open_nodes, count = expat.ParserCreate(), [Node("XML")], 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count += 1
        refuse_excess(parser.CurrentLineNumber, len(open_nodes), count)
        held_in, label = attributes.pop("containerField", ""), attributes.pop("DEF", "")
        node = Node(tag.rpartition(":")[2], attributes, [], label, parser.CurrentLineNumber)
        open_nodes[-1].add(node, to=held_in)
        open_nodes.append(node)

    def refuse_declaration(*_: object) -> None:
        problem = "The DOCTYPE declares an entity or a default value, which a figure may not."
        raise SceneError(parser.CurrentLineNumber, problem, "Write the values out and delete the DOCTYPE.")

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: open_nodes.pop()
    parser.AttlistDeclHandler = refuse_declaration
    # Early X3D editors declared parameter entities, which only a DTD would use, and none is read.
    parser.EntityDeclHandler = lambda _, is_parameter, *rest: None if is_parameter else refuse_declaration()
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        problem = f"This is not well-formed XML: {expat.ErrorString(error.code)}."
        raise SceneError(error.lineno, problem, "Mend it there, or export the figure again as UTF-8.") from None
    except (ValueError, LookupError):
        raise SceneError(1, "Its character encoding cannot be read.", "Save it as UTF-8.") from None
    return open_nodes[0]
