package destination

import "encoding/json"

// jiraDocumentBytes is Jira's limit on a description or a comment, taken to count the document's JSON.
const jiraDocumentBytes = 32767

// adfNode is a node of the Atlassian Document Format. Mentions and links are
// nodes and marks of their own there, so text needs no escaping.
type adfNode struct {
	Type    string            `json:"type"`
	Version int               `json:"version,omitempty"`
	Text    string            `json:"text,omitempty"`
	Attrs   map[string]string `json:"attrs,omitempty"`
	Marks   []adfNode         `json:"marks,omitempty"`
	Content []adfNode         `json:"content,omitempty"`
}

func adfDocument(content ...adfNode) adfNode {
	return adfNode{Type: "doc", Version: 1, Content: content}
}

func adfParagraph(content ...adfNode) adfNode { return adfNode{Type: "paragraph", Content: content} }

func adfText(text string, marks ...adfNode) adfNode {
	if text == "" {
		text = "-" // an empty text node is invalid
	}
	return adfNode{Type: "text", Text: text, Marks: marks}
}

// adfTicket shortens the sections until the whole document fits.
func adfTicket(m Message) adfNode {
	const leastRoom = 128
	for room := 8 << 10; ; room /= 2 {
		document := adfTicketWithin(m, room)
		if encoded, err := json.Marshal(document); err != nil || len(encoded) <= jiraDocumentBytes || room <= leastRoom {
			return document
		}
	}
}

func adfTicketWithin(m Message, room int) adfNode {
	strong, lineBreak := adfNode{Type: "strong"}, adfNode{Type: "hardBreak"}
	summary := []adfNode{adfText(m.Status)}
	for _, fact := range m.Facts {
		summary = append(summary, lineBreak, adfText(fact.Name+": ", strong), adfText(Clip(fact.Text, room)))
	}
	for _, l := range m.links() {
		summary = append(summary, lineBreak, adfText(l.caption, adfNode{Type: "link", Attrs: map[string]string{"href": l.url}}))
	}
	content := []adfNode{adfParagraph(summary...)}
	for _, section := range m.Sections {
		content = append(content,
			adfParagraph(adfText(section.Name, strong)),
			adfNode{Type: "codeBlock", Content: []adfNode{adfText(Clip(section.Text, room))}})
	}
	return adfDocument(content...)
}
