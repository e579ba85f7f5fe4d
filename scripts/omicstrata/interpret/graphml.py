"""Networks as GraphML, which Cytoscape, igraph and networkx read."""

import re
from typing import Any
from xml.etree import ElementTree

from omicstrata.tables import Table

NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
NODE_KEYS = {"name": "string", "reason": "string"}
EDGE_KEYS = {"subtype": "int", "subnetwork": "int", "partial_correlation": "double"}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_graphml(edges: Table, biomarkers: Table | None = None, name: str = "network") -> str:
    """One undirected graph of PMT-UC's `edges`, to be saved as UTF-8. Two subtypes' edges run in parallel.

    Its nodes are the genes with an edge and the `biomarkers`, each with the `reason` that it is one.
    """
    reasons = dict.fromkeys(map(_text, [*edges["feature_a"], *edges["feature_b"]]), "none")
    if biomarkers:
        reasons |= dict(zip(map(_text, biomarkers["feature"]), biomarkers["reason"], strict=True))
    root = ElementTree.Element("graphml", xmlns=NAMESPACE)
    for owner, keys in (("node", NODE_KEYS), ("edge", EDGE_KEYS)):
        for key, kind in keys.items():
            ElementTree.SubElement(
                root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": kind}
            )
    graph = ElementTree.SubElement(root, "graph", id=_text(name), edgedefault="undirected")
    for feature, reason in sorted(reasons.items()):
        _describe(ElementTree.SubElement(graph, "node", id=feature), {"name": feature, "reason": reason})
    for row, (a, b) in enumerate(zip(edges["feature_a"], edges["feature_b"], strict=True)):
        edge = ElementTree.SubElement(graph, "edge", source=_text(a), target=_text(b))
        _describe(edge, {key: edges[key][row] for key in EDGE_KEYS})
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _describe(element: ElementTree.Element, values: dict[str, Any]) -> None:
    for key, value in values.items():
        ElementTree.SubElement(element, "data", key=key).text = _text(value)


def _text(value: Any) -> str:
    """XML cannot hold control characters, even escaped, so they are spelled out."""
    return NOT_IN_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", str(value))
