package audit

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"strings"

	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/registry"
)

//go:embed policy_prompt_v1.md
var policyPrompt string

// policyReplySchema is in the subset that servers accept for strict output.
const policyReplySchema = `{
	"type": "object",
	"additionalProperties": false,
	"required": ["retry_on", "never_retry_on", "escalate_on", "fallback_after"],
	"properties": {
		"retry_on": {"type": "array", "items": {"type": "string"}},
		"never_retry_on": {"type": "array", "items": {"type": "string"}},
		"escalate_on": {"type": "array", "items": {"type": "string"}},
		"fallback_after": {"type": ["integer", "null"]}
	}
}`

// settlePolicy has free text read into t.policy, and returns the policy's source.
// Text that cannot be read costs the audit its policy, not its grades.
func settlePolicy(ctx context.Context, t *trace, snapshot *registry.Snapshot, reader *model.Client) string {
	switch {
	case t.policy != nil:
		return "structured"
	case t.policyText != "":
		var err error
		if t.policy, err = readFreeText(ctx, t, snapshot, reader); err == nil {
			return "model"
		}
		t.warnings = append(t.warnings, "routing_policy: "+err.Error()+", so adherence is not scored; send the structured form")
	case t.operationID != "":
		return "recourse"
	}
	return "none"
}

func readFreeText(ctx context.Context, t *trace, snapshot *registry.Snapshot, reader *model.Client) (*Policy, error) {
	if reader == nil {
		return nil, errors.New("no model is set to read free text")
	}
	quoted, err := json.Marshal(t.policyText)
	if err != nil {
		return nil, err
	}
	answer := reader.Ask(ctx, model.Question{
		Tenant:     t.tenant,
		System:     strings.Replace(policyPrompt, "{categories}", categoryList(), 1),
		User:       string(quoted),
		SchemaName: "routing_policy",
		Schema:     json.RawMessage(policyReplySchema),
		Check: func(reply string) error {
			_, err := parsePolicyReply(reply, snapshot)
			return err
		},
	})
	if answer.Failure != "" {
		return nil, errors.New("the model gave no reading (" + string(answer.Failure) + ")")
	}
	policy, err := parsePolicyReply(answer.Reply, snapshot)
	if err != nil || policy == nil {
		return nil, errors.New("the model found no rule in it that an audit can check")
	}
	return policy, nil
}

// parsePolicyReply holds a model's reading to the checks of a caller's structured policy.
func parsePolicyReply(reply string, snapshot *registry.Snapshot) (*Policy, error) {
	var doc map[string]any
	if err := json.Unmarshal([]byte(reply), &doc); err != nil || doc == nil {
		return nil, errors.New("the reply is not a JSON object")
	}
	if err := checkInput(policySchema(), doc); err != nil {
		return nil, err
	}
	policy := readPolicy(doc)
	_, err := policy.compile(snapshot, nil)
	return policy, err
}
