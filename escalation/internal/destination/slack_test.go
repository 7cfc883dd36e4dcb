package destination

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// slackPost is declared apart from the sender's types, so that a wrong name there shows.
type slackPost struct {
	Text        string
	UnfurlLinks *bool `json:"unfurl_links"`
	Blocks      []struct {
		Type   string
		Text   slackObject
		Fields []slackObject
	}
}

type slackObject struct {
	Type, Text string
	Verbatim   bool
}

// fakeSlack refuses what is over Slack's documented limits.
type fakeSlack struct{ posts []slackPost }

func (f *fakeSlack) handle(w http.ResponseWriter, r *http.Request) {
	var post slackPost
	valid := readJSON(r, &post) > 0 && post.Text != "" && len(post.Text) <= 40_000 && len(post.Blocks) <= 50
	within := func(o slackObject, limit int) bool {
		return o.Text != "" && len(o.Text) <= limit && (o.Type == "plain_text" && !o.Verbatim || o.Type == "mrkdwn")
	}
	for _, block := range post.Blocks {
		valid = valid && (block.Type == "header" && block.Text.Type == "plain_text" && within(block.Text, 150) ||
			block.Type == "section" && within(block.Text, 3000) && len(block.Fields) <= 10)
		for _, field := range block.Fields {
			valid = valid && within(field, 2000)
		}
	}
	if !valid {
		http.Error(w, "invalid_blocks", http.StatusBadRequest)
		return
	}
	f.posts = append(f.posts, post)
	_, _ = w.Write([]byte("ok"))
}

func (p slackPost) texts(kind string) string {
	var all []string
	for _, block := range p.Blocks {
		for _, object := range append(block.Fields, block.Text) {
			if object.Type == kind {
				all = append(all, object.Text)
			}
		}
	}
	return strings.Join(all, "\n")
}

func TestSlackGetsATicketAndItsFollowUps(t *testing.T) {
	var slack fakeSlack
	d, _ := serve(t, "slack", slack.handle)
	deliver(t, d, ticket(Opened, "search"))
	resolved := ticket(Resolved, "search")
	resolved.Status = "Resolved by kim."
	deliver(t, d, resolved)

	contains(t, slack.posts[0].texts("plain_text"), "Tool: search", "Occurrences: 7", "Explanation:\nsearch", "User request:", "Error:")
	equal(t, "links", slack.posts[0].texts("mrkdwn"),
		"<https://recourse.example.com/incidents/incident-1|Open in Recourse>  <https://wiki.example.com/a%7Cb%3Ec%29d?x=1&amp;y=2|Runbook>")
	equal(t, "follow-up", slack.posts[1].Text, "Resolved by kim: [high] search: a serious failure")
}

func TestSlackGetsHostileTextInertAndBounded(t *testing.T) {
	var slack fakeSlack
	d, _ := serve(t, "slack", slack.handle)
	deliver(t, d, ticket(Opened, hostileMegabyte))
	deliver(t, d, ticket(Opened, strings.Repeat("&", 5000)))
	for _, post := range slack.posts {
		lacks(t, post.Text, "<", "@", "evil.example")
		lacks(t, post.texts("plain_text"), "<", ">")
		lacks(t, post.texts("mrkdwn"), "channel", "evil")
		equal(t, "unfurling", post.UnfurlLinks, new(false))
		equal(t, "links are verbatim", post.Blocks[len(post.Blocks)-1].Text.Verbatim, true)
	}
	contains(t, slack.posts[0].texts("plain_text"), "&lt;!channel&gt; @team")
}

func TestSlackTextIsNeverCutInsideAnEntity(t *testing.T) {
	entity := regexp.MustCompile(`&(amp|lt|gt);`)
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.StringOf(rapid.RuneFrom([]rune("&<>aé"))).Draw(t, "text"), rapid.IntRange(5, 60).Draw(t, "limit")
		if got := slackFit(text, limit); len(got) > limit || strings.ContainsAny(entity.ReplaceAllString(got, ""), "&<>") {
			t.Fatalf("slackFit(%q, %d) = %q", text, limit, got)
		}
	})
}
