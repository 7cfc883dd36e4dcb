package model

import (
	"context"
	"errors"
	"strings"
	"time"
)

const maxEchoBytes = 1500

// converse puts one question to the server, and once more if the reply is invalid.
func (c *Client) converse(ctx context.Context, q Question) Answer {
	if !c.health.allow(q.Tenant, c.opts.Now()) {
		return Answer{Failure: CircuitOpen}
	}
	if !c.budget.enter() {
		return Answer{Failure: OverBudget}
	}
	defer c.budget.leave()
	ctx, cancel := context.WithTimeout(ctx, c.opts.Timeout)
	defer cancel()

	if q.BuildSchema != nil {
		q.Schema = q.BuildSchema()
	}
	var (
		answer Answer
		fault  error
	)
	turns := []string{q.User}
	for try := 1; try <= 2; try++ {
		if !c.budget.spend(c.opts.Now()) {
			answer.Failure = OverBudget
			return answer
		}
		var exchange Exchange
		answer.Reply, exchange, answer.Failure, fault = c.try(ctx, q, turns)
		exchange.Try = try
		answer.Exchanges = append(answer.Exchanges, exchange)
		c.metrics.countCall(exchange, answer.Failure)
		if answer.Failure != Invalid {
			break
		}
		turns = append(turns, echo(exchange.Reply),
			"That reply was rejected: "+exchange.Fault+". Answer again with one corrected JSON object and nothing else.")
	}
	// One tenant's long or offensive errors must not take the model from all.
	if !errors.Is(fault, errPromptRefused) {
		answer.Tripped = c.health.record(q.Tenant, answer.Failure, c.opts.Now())
	}
	if answer.Failure != "" {
		c.opts.Logger.Warn("the model gave no usable reply", "failure", answer.Failure,
			"fault", answer.Exchanges[len(answer.Exchanges)-1].Fault, "breaker_opened", answer.Tripped)
	}
	return answer
}

// echo shortens a rejected reply. A model that ran on until it was cut off would
// otherwise fill its context with its own repetitions, and go on with them.
func echo(reply string) string {
	return strings.ToValidUTF8(reply[:min(len(reply), maxEchoBytes)], "")
}

// try makes one call. Turns alternate between the user and the model.
func (c *Client) try(ctx context.Context, q Question, turns []string) (string, Exchange, Failure, error) {
	started := time.Now()
	got, err := c.server.complete(ctx, q, turns)
	exchange := Exchange{
		Model: c.opts.Name, Prompt: turns[len(turns)-1], Reply: c.opts.Redact(got.text),
		LatencyMS: time.Since(started).Milliseconds(), PromptTokens: got.promptTokens, CompletionTokens: got.completionTokens,
	}
	fail := func(failure Failure, cause error) (string, Exchange, Failure, error) {
		exchange.Fault = c.opts.Redact(cause.Error())
		return "", exchange, failure, cause
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return fail(TimedOut, errors.New("no reply within "+c.opts.Timeout.String()))
	case err != nil:
		return fail(Unavailable, err)
	case got.unusable != nil:
		return fail(Invalid, got.unusable)
	}
	reply := unfence(got.text)
	if err := q.Check(reply); err != nil {
		return fail(Invalid, err)
	}
	exchange.Valid = true
	return reply, exchange, "", nil
}

// unfence drops what chat models wrap around JSON: a thinking block and a code fence.
func unfence(text string) string {
	text = strings.TrimSpace(text)
	if _, after, found := strings.Cut(text, "</think>"); found && strings.HasPrefix(text, "<think>") {
		text = strings.TrimSpace(after)
	}
	if strings.HasPrefix(text, "{") {
		return text
	}
	open, closing := strings.Index(text, "```"), strings.LastIndex(text, "```")
	if open < 0 || closing < open+3 {
		return text
	}
	return strings.TrimSpace(strings.TrimLeft(text[open+3:closing], "jsonJSON"))
}
