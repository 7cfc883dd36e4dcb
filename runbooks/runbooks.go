// Package runbooks holds the built-in runbooks that incidents link to: one for
// each error category, and one for each other reason to call a person.
package runbooks

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

//go:embed *.md
var files embed.FS

type runbook struct {
	title    string
	markdown string
	html     template.HTML
}

// all panics on failure: its input is compiled in, so any test would catch it.
var all = sync.OnceValue(func() map[string]runbook {
	books, err := load(files)
	if err != nil {
		panic(err)
	}
	return books
})

// Names lists the runbooks in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(all())) }

// Title returns a runbook's heading, or false if there is none of that name.
func Title(name string) (string, bool) {
	book, ok := all()[name]
	return book.title, ok
}

// Markdown returns a runbook's source, or false if there is none of that name.
func Markdown(name string) ([]byte, bool) {
	book, ok := all()[name]
	if !ok {
		return nil, false
	}
	return []byte(book.markdown), true
}

// HTML returns a runbook as a fragment that starts with its h1, or false if
// there is none of that name. Its links to other runbooks are relative, so
// serve them all as siblings, each under its name.
func HTML(name string) (template.HTML, bool) {
	book, ok := all()[name]
	return book.html, ok
}

func load(dir fs.FS) (map[string]runbook, error) {
	paths, err := fs.Glob(dir, "*.md")
	if err != nil {
		return nil, err
	}
	// By default goldmark drops raw HTML and script links, which is what
	// makes its output safe to mark as template.HTML.
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table))
	books := make(map[string]runbook, len(paths))
	for _, path := range paths {
		source, err := fs.ReadFile(dir, path)
		if err != nil {
			return nil, err
		}
		var html bytes.Buffer
		if err := renderer.Convert(source, &html); err != nil {
			return nil, fmt.Errorf("render runbook %s: %w", path, err)
		}
		heading, _, _ := strings.Cut(string(source), "\n")
		books[strings.TrimSuffix(path, ".md")] = runbook{
			title:    strings.TrimSpace(strings.TrimPrefix(heading, "#")),
			markdown: string(source),
			html:     template.HTML(html.String()),
		}
	}
	return books, nil
}
