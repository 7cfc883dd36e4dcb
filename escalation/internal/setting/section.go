package setting

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Section is one YAML mapping. Its getters record mistakes with the Reader and
// return the zero value, so that reading goes on to the next mistake.
type Section struct {
	reader *Reader
	node   *yaml.Node
	what   string
	keys   []*yaml.Node
	values map[string]*yaml.Node // by lower-case key
	known  []string
	failed []string
	broken bool // not a mapping: its missing members are not worth reporting
}

// Section reads node as a mapping called what. An absent one is empty.
func (r *Reader) Section(node *yaml.Node, what, example string) *Section {
	s := &Section{reader: r, node: node, what: what, values: map[string]*yaml.Node{}}
	switch mapping := resolve(node); {
	case mapping == nil:
	case mapping.Kind != yaml.MappingNode:
		r.Fail(mapping, "%s must be a mapping, such as %s", what, example)
		s.broken = true
	default:
		s.collect(mapping, 0)
	}
	return s
}

// maxMergeDepth ends a mapping that merges itself.
const maxMergeDepth = 4

// collect takes in a mapping's members, and then those it merges with "<<".
func (s *Section) collect(mapping *yaml.Node, depth int) {
	var merged []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		name := strings.ToLower(key.Value)
		switch _, repeated := s.values[name]; {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case !repeated:
			s.keys, s.values[name] = append(s.keys, key), value
		case depth == 0:
			s.reader.Fail(key, "%s has %q twice; remove or rename one", s.what, key.Value)
		}
	}
	for _, node := range merged {
		if base := resolve(node); base != nil && base.Kind == yaml.MappingNode && depth < maxMergeDepth {
			s.collect(base, depth+1)
		}
	}
}

// Keys returns the key nodes in the file's order.
func (s *Section) Keys() []*yaml.Node { return s.keys }

// Node returns the value of key, or nil if it is absent or null.
func (s *Section) Node(key string) *yaml.Node {
	key = strings.ToLower(key)
	if !slices.Contains(s.known, key) {
		s.known = append(s.known, key)
	}
	return resolve(s.values[key])
}

// Fail records a mistake at key, or at the section if key is absent.
func (s *Section) Fail(key, format string, args ...any) {
	s.failed = append(s.failed, key)
	if !s.broken {
		s.reader.Fail(s.place(key), "%s: %s", s.what, fmt.Sprintf(format, args...))
	}
}

// Warn records a doubt about key.
func (s *Section) Warn(key, format string, args ...any) {
	s.reader.Warn(s.place(key), "%s: %s", s.what, fmt.Sprintf(format, args...))
}

func (s *Section) place(key string) *yaml.Node {
	if node := s.values[key]; node != nil {
		return node
	}
	return s.node
}

// Close reports every key that no getter asked for, and every key left without
// a value, where falling back to the default could send tickets astray.
func (s *Section) Close() {
	for _, key := range s.keys {
		switch name := strings.ToLower(key.Value); {
		case !slices.Contains(s.known, name):
			s.reader.Fail(key, "%s: unknown setting %q; use one of %s", s.what, key.Value, strings.Join(s.known, ", "))
		case resolve(s.values[name]) == nil && !slices.Contains(s.failed, name):
			s.reader.Fail(key, "%s: %s has no value; give one or remove the line", s.what, name)
		}
	}
}

// Text returns the value of key, or fallback if it is absent.
func (s *Section) Text(key, fallback string) string {
	node := s.Node(key)
	if node == nil {
		return fallback
	}
	value, ok := s.reader.text(node, s.what+": "+key)
	if !ok {
		return ""
	}
	return value
}

// Required returns the value of key, which must be there. After a mistake it returns "".
func (s *Section) Required(key, example string) string {
	if node := s.Node(key); node == nil || node.Kind == yaml.ScalarNode && strings.TrimSpace(node.Value) == "" {
		s.Fail(key, "%s is missing; add %s: %s", key, key, example)
		return ""
	}
	return s.Text(key, "")
}

// Secret is Required for a credential, which belongs in the environment variable given.
func (s *Section) Secret(key, environment string) string {
	value := s.Required(key, `"${`+environment+`}"`)
	if value != "" && !variable.MatchString(s.Node(key).Value) {
		s.Warn(key, `%s is written in the file; move it to the environment and write "${%s}"`, key, environment)
	}
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' }) {
		s.Fail(key, "%s holds a line break or another control character; give it as one line", key)
		return ""
	}
	return value
}

// URL checks that value, read from key, is an HTTP address. It returns "" if not.
func (s *Section) URL(key, value string) string {
	if value == "" {
		return ""
	}
	parsed, err := url.Parse(value)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		s.Fail(key, "%s is not a web address; write it in full, starting with https:// or http://", key)
		return ""
	}
	return value
}

// Texts returns the values of key, which may be one value or a list.
func (s *Section) Texts(key string) []string {
	node := s.Node(key)
	if node == nil {
		return nil
	}
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	values := []string{}
	for _, item := range items {
		if item = resolve(item); item == nil {
			s.Fail(key, "%s has an empty item; remove it", key)
		} else if value, ok := s.reader.text(item, s.what+": "+key); ok {
			values = append(values, value)
		}
	}
	return values
}

// Count returns the positive whole number at key, or 0 if it is absent.
func (s *Section) Count(key string) int {
	text := s.Text(key, "")
	if text == "" {
		return 0
	}
	count, err := strconv.Atoi(text)
	if err != nil || count < 1 {
		s.Fail(key, "%s must be a whole number, 1 or more", key)
		return 0
	}
	return count
}

// Duration returns the length of time at key, or fallback if it is absent.
func (s *Section) Duration(key string, fallback time.Duration) time.Duration {
	text := s.Text(key, "")
	if text == "" {
		return fallback
	}
	duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || duration < 0 {
		s.Fail(key, "%s must be a length of time with a unit, such as 90s, 30m or 24h", key)
		return fallback
	}
	return duration
}
