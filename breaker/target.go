package breaker

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/names"
	"github.com/recourse-svc/recourse/internal/problem"
)

// Target names who calls which tool, and so which circuit the call belongs to.
type Target struct {
	Tenant  string `json:"tenant"`
	Tool    string `json:"tool"`
	Feature string `json:"feature"`
}

// Using returns the target of the same caller's calls to another tool.
func (t Target) Using(tool string) Target {
	t.Tool = tool
	return t
}

// For checks the target, and puts it in the tenant that p acts as.
func (t Target) For(p keys.Principal) (Target, error) {
	if strings.TrimSpace(t.Tool) == "" {
		return t, problem.Invalid("tool is required: the name of the tool that is called")
	}
	if err := cmp.Or(p.Require(keys.Caller), names.Clean("tool", &t.Tool), names.Clean("feature", &t.Feature)); err != nil {
		return t, err
	}
	var err error
	t.Tenant, err = p.ActAs(t.Tenant)
	return t, err
}

// key identifies a circuit. Exactly one of tool and provider is set.
type key struct {
	tenant, tool, provider, feature string
}

// id is the circuit's name in URLs and incidents. Postgres text holds no NUL,
// so the separator cannot occur in a part.
func (k key) id() string {
	sum := sha256.Sum256([]byte(k.tenant + "\x00" + k.tool + "\x00" + k.provider + "\x00" + k.feature))
	return hex.EncodeToString(sum[:16])
}

// located is a stored circuit's key, with a tool whose settings it follows.
type located struct {
	key  key
	tool string
}

func locate(tenant, tool, provider, feature string) located {
	at := located{key: key{tenant: tenant, provider: provider, feature: feature}, tool: tool}
	if provider == "" {
		at.key.tool = tool
	}
	return at
}
