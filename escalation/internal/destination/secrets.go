package destination

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

const (
	// minSecretLength keeps short values such as "hook" from being struck out of ordinary words.
	minSecretLength = 6
	// minTokenLength tells a token in an address from a word such as "services".
	minTokenLength = 16
)

// secrets is what must not be repeated of one destination's settings.
type secrets struct {
	credentials []string
	// addresses, with their parts, are struck from replies only. In a ticket
	// they are ordinary text: an agent may well have failed to reach api.github.com.
	addresses []string
}

func secretsOf(address string, credentials ...string) secrets {
	s := secrets{credentials: credentials}
	s.addAddress(address)
	return s
}

func (s *secrets) addAddress(address string) {
	parsed, err := url.Parse(address)
	if err != nil {
		return // the config is refused
	}
	if password, set := parsed.User.Password(); set {
		s.credentials = append(s.credentials, password, basicCredentials(parsed.User.Username(), password))
	}
	parts := strings.Split(parsed.Path, "/")
	for _, values := range parsed.Query() {
		parts = append(parts, values...)
	}
	for _, part := range parts {
		if len(part) >= minTokenLength {
			s.credentials = append(s.credentials, part)
		}
	}
	s.addresses = slices.Concat(s.addresses, parts, []string{address, parsed.Host, parsed.RequestURI()})
}

// Scrub removes the destination's own credentials from text.
func (d Destination) Scrub(text string) string { return strike(text, d.secrets.credentials) }

func (s secrets) strikeFromReply(text string) string {
	return strike(text, slices.Concat(s.credentials, s.addresses))
}

// strike replaces each value, as it is and as a URL or JSON would spell it, the longest first.
func strike(text string, values []string) string {
	for _, value := range slices.SortedFunc(slices.Values(values), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if len(value) < minSecretLength {
			break
		}
		for _, form := range []string{value, url.QueryEscape(value), strings.ReplaceAll(value, "/", `\/`)} {
			text = strings.ReplaceAll(text, form, "[SECRET]")
		}
	}
	return text
}

func basicCredentials(user, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
}
