package runbooks

import (
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

func TestEveryRunbookHasItsSectionsAndACommand(t *testing.T) {
	shape := regexp.MustCompile(`(?s)^<h1>.+</h1>\n<p>.+<h2>Check</h2>.+<pre><code.+<h2>Mitigate</h2>.+<h2>Resolve</h2>\n<p>`)
	for _, name := range Names() {
		if html, _ := HTML(name); !shape.MatchString(string(html)) {
			t.Errorf("%s: want a title, its meaning, Check with a command, Mitigate and Resolve", name)
		}
		title, _ := Title(name)
		if source, _ := Markdown(name); !strings.HasPrefix(string(source), "# "+title+"\n") {
			t.Errorf("%s: title %q is not the first heading", name, title)
		}
	}
}

func TestLinksLeadToRunbooksAndNoTextIsLostAsHTML(t *testing.T) {
	link := regexp.MustCompile(`href="([^"]*)"`)
	for _, name := range Names() {
		html, _ := HTML(name)
		if strings.Contains(string(html), "raw HTML omitted") {
			t.Errorf("%s: text in angle brackets was dropped", name)
		}
		for _, found := range link.FindAllStringSubmatch(string(html), -1) {
			if _, ok := HTML(found[1]); !ok {
				t.Errorf("%s links to %q, which is no runbook", name, found[1])
			}
		}
	}
}

func TestUnknownNames(t *testing.T) {
	for _, name := range []string{"", "nope", "auth.md", "../runbooks/auth", "AUTH"} {
		_, markdown := Markdown(name)
		_, html := HTML(name)
		if markdown || html {
			t.Errorf("found a runbook named %q", name)
		}
	}
}

func TestRawHTMLAndScriptLinksAreDropped(t *testing.T) {
	books, err := load(fstest.MapFS{"x.md": {Data: []byte("# X\n\n<script>alert(1)</script>\n\n[go](javascript:alert(1))\n")}})
	if err != nil {
		t.Fatal(err)
	}
	if html := string(books["x"].html); strings.Contains(html, "alert") || !strings.Contains(html, "<h1>X</h1>") {
		t.Errorf("rendered %q", html)
	}
}
