package exchange

import (
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"
)

// textNode is a scalar that is text, whatever it looks like.
func textNode(text string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text, Line: line}
}

// plainNode is a scalar whose spelling decides its type.
func plainNode(value string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: value, Line: line}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// member returns the value of a mapping's member, or nil.
func member(mapping *yaml.Node, name string) *yaml.Node {
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == name {
			return pair[1]
		}
	}
	return nil
}

// appendJSON appends a tree without aliases as compact JSON. Numbers keep
// their spelling where JSON allows it.
func appendJSON(out []byte, n *yaml.Node) []byte {
	if n.Kind == yaml.ScalarNode {
		return appendScalar(out, n)
	}
	isMapping := n.Kind == yaml.MappingNode
	brackets := "[]"
	if isMapping {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range n.Content {
		isKey := isMapping && i%2 == 0
		if i > 0 && (isKey || !isMapping) {
			out = append(out, ',')
		}
		if isKey {
			out = append(appendText(out, child.Value), ':')
		} else {
			out = appendJSON(out, child)
		}
	}
	return append(out, brackets[1])
}

func appendScalar(out []byte, n *yaml.Node) []byte {
	if n.Style == 0 && json.Valid([]byte(n.Value)) {
		return append(out, n.Value...)
	}
	var value any
	if slices.Contains([]string{"!!null", "!!bool", "!!int", "!!float"}, n.ShortTag()) && n.Decode(&value) == nil {
		if text, err := json.Marshal(value); err == nil {
			return append(out, text...)
		}
	}
	return appendText(out, n.Value)
}

func appendText(out []byte, text string) []byte {
	quoted, _ := marshal(text, "") // a string always encodes
	return append(out, quoted[:len(quoted)-1]...)
}
