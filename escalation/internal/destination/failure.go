package destination

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/recourse-svc/recourse/sanitize"
)

// Failure says why a send failed and what to do next.
type Failure struct {
	Reason string
	// Permanent says that the same request will fail again.
	Permanent bool
	// RetryAfter is how long the destination asked to be left alone.
	RetryAfter time.Duration
	// Settle is the least wait before this message is tried again.
	Settle time.Duration

	said string // the reply's body, which may echo anything that was sent
}

func (f *Failure) Error() string { return f.Reason }

// AsFailure returns err as a Failure; an error of another kind is worth a retry.
func AsFailure(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return &Failure{Reason: "the message could not be sent", said: err.Error()}
}

const maxQuotedReply = 300

// without adds the start of the reply to the reason, less d's secrets.
func (f *Failure) without(d Destination) *Failure {
	safe := *f
	safe.said = ""
	if said := OneLine(Printable(sanitize.Short(d.Scrub(f.said), maxQuotedReply))); said != "" {
		safe.Reason += ": " + said
	}
	return &safe
}

// minSecretLength keeps short path segments such as "hook" from being struck out of ordinary text.
const minSecretLength = 6

// Scrub removes the destination's own address and credentials from text, as
// they are and as a URL or JSON would spell them.
func (d Destination) Scrub(text string) string {
	secrets := slices.SortedFunc(slices.Values(d.secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if len(secret) < minSecretLength {
			continue
		}
		for _, form := range []string{secret, url.QueryEscape(secret), strings.ReplaceAll(secret, "/", `\/`)} {
			text = strings.ReplaceAll(text, form, "[SECRET]")
		}
	}
	return text
}

// urlSecrets lists an address and the parts of it that could be a credential.
func urlSecrets(address string) []string {
	secrets := []string{address}
	parsed, err := url.Parse(address)
	if err != nil {
		return secrets
	}
	if password, set := parsed.User.Password(); set {
		secrets = append(secrets, password, basicCredentials(parsed.User.Username(), password))
	}
	parts := strings.Split(parsed.Path, "/")
	for _, values := range parsed.Query() {
		parts = append(parts, values...)
	}
	for _, part := range parts {
		// Words such as "services" and "incidents" are no credentials.
		if len(part) >= 16 || strings.ContainsAny(part, "0123456789") {
			secrets = append(secrets, part)
		}
	}
	return secrets
}

func basicCredentials(user, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
}
