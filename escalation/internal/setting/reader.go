// Package setting reads sections of the YAML config file. It gathers every
// mistake, each with its line and its fix, and never repeats a value that
// could be a secret.
package setting

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Reader holds what reading one file has turned up so far.
type Reader struct {
	File   string
	Getenv func(string) string

	// Warnings are settings that work but are probably not meant.
	Warnings []string

	mistakes []error
}

// Err returns every mistake found, one to a line, or nil.
func (r *Reader) Err() error { return errors.Join(r.mistakes...) }

// Fail records a mistake at node.
func (r *Reader) Fail(node *yaml.Node, format string, args ...any) {
	r.mistakes = append(r.mistakes, errors.New(r.at(node, format, args...)))
}

// Warn records a doubt about node.
func (r *Reader) Warn(node *yaml.Node, format string, args ...any) {
	r.Warnings = append(r.Warnings, r.at(node, format, args...))
}

func (r *Reader) at(node *yaml.Node, format string, args ...any) string {
	return fmt.Sprintf("%s:%d: %s", r.File, node.Line, fmt.Sprintf(format, args...))
}

// List returns the items of a sequence; an absent one has none.
func (r *Reader) List(node *yaml.Node, what, example string) []*yaml.Node {
	node = resolve(node)
	if node == nil {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		r.Fail(node, "%s must be a list, such as %s", what, example)
		return nil
	}
	return node.Content
}

var variable = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)\}`)

// text returns a scalar with each ${NAME} replaced from the environment.
func (r *Reader) text(node *yaml.Node, what string) (string, bool) {
	if node.Kind != yaml.ScalarNode {
		r.Fail(node, "%s must be a single value, not a list or a mapping", what)
		return "", false
	}
	if strings.Contains(variable.ReplaceAllString(node.Value, ""), "${") {
		r.Fail(node, "%s has a malformed variable; write it as ${NAME}", what)
		return "", false
	}
	ok := true
	value := variable.ReplaceAllStringFunc(node.Value, func(reference string) string {
		name := variable.FindStringSubmatch(reference)[1]
		// Values read from secret files often end in a newline.
		found := strings.TrimSpace(r.Getenv(name))
		if found == "" {
			r.Fail(node, "%s needs the environment variable %s, which is empty or not set; export it", what, name)
			ok = false
		}
		return found
	})
	return strings.TrimSpace(value), ok
}

// resolve follows documents and aliases, and returns nil for an absent or null node.
func resolve(node *yaml.Node) *yaml.Node {
	switch {
	case node == nil || node.IsZero():
		return nil
	case node.Kind == yaml.DocumentNode && len(node.Content) == 1:
		return resolve(node.Content[0])
	case node.Kind == yaml.AliasNode:
		return resolve(node.Alias)
	case node.Kind == yaml.ScalarNode && node.Tag == "!!null":
		return nil
	}
	return node
}
