package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/recourse-svc/recourse/internal/textfile"
)

const maxFileBytes = 1 << 20

var reference = regexp.MustCompile(`\$\{\w+\}`)

// loadFile applies the config file to the flags that were not given.
func (s *Settings) loadFile(given map[string]bool) error {
	root, err := readMapping(s.File)
	if err != nil {
		return err
	}
	sections := map[string]**yaml.Node{"destinations": &s.Destinations, "routes": &s.Routes, "loops": &s.Loops}
	seen := map[string]int{}
	for i := 0; i < len(root); i += 2 {
		key, value := root[i], root[i+1]
		name := strings.ReplaceAll(strings.ToLower(key.Value), "_", "-")
		at := fmt.Sprintf("%s:%d: %s", s.File, key.Line, key.Value)
		if line, repeated := seen[name]; repeated {
			return fmt.Errorf("%s is already set on line %d; keep one", at, line)
		}
		seen[name] = key.Line
		if section, ok := sections[name]; ok {
			*section = value
		} else if err := s.applySetting(name, value, at, given[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Settings) applySetting(name string, value *yaml.Node, at string, overridden bool) error {
	flag := s.flags.Lookup(name)
	switch {
	case flag == nil || name == "config":
		return fmt.Errorf("%s is not a setting; use destinations, routes, loops, or a flag's name from `recourse serve --help`", at)
	case value.Kind != yaml.ScalarNode:
		return fmt.Errorf("%s must be a single value", at)
	case overridden || value.Tag == "!!null":
		return nil
	}
	var unset error
	text := reference.ReplaceAllStringFunc(value.Value, func(ref string) string {
		found := s.Getenv(ref[2 : len(ref)-1])
		if found == "" {
			unset = fmt.Errorf("%s refers to %s, which is not set in the environment", at, ref)
		}
		return found
	})
	if unset != nil {
		return unset
	}
	return set(flag, text, at)
}

// readMapping returns the file's keys and values, alternating.
func readMapping(path string) ([]*yaml.Node, error) {
	text, err := textfile.ReadFile(path, maxFileBytes)
	if err != nil {
		return nil, fmt.Errorf("read the config file: %w", err)
	}
	// Indentation that was copied from a web page looks like spaces, and YAML would misread it.
	text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" "))
	var mapping []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return mapping, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s is not valid YAML: %s", path, strings.TrimPrefix(err.Error(), "yaml: ")+usualSuspect(text))
		}
		switch root := document.Content[0]; {
		case root.Kind == yaml.MappingNode:
			mapping = append(mapping, root.Content...)
		case root.Tag != "!!null":
			return nil, fmt.Errorf("%s:%d: the file must be a mapping, with lines such as `listen: 127.0.0.1:8080`", path, root.Line)
		}
	}
}

// usualSuspect points at the first line that shows a common slip, if any does.
func usualSuspect(text []byte) string {
	for i, line := range strings.Split(string(text), "\n") {
		switch line = strings.TrimLeft(line, " "); {
		case strings.HasPrefix(line, "\t"):
			return fmt.Sprintf("; line %d is indented with a tab, so use spaces", i+1)
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("; line %d is a Markdown fence, so remove it", i+1)
		}
	}
	return ""
}
