package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/openai/openai-go"
	"github.com/openai/openai-go/option"
	"github.com/openai/openai-go/shared"
)

const (
	// maxReplyTokens leaves room for the tokens that a reasoning model spends first.
	maxReplyTokens = 2048
	maxReplyBytes  = 256 << 10
)

var (
	errPromptRefused = errors.New("the prompt was too long for the model, or was filtered")
	// promptFault knows the words of OpenAI, Azure, vLLM and llama.cpp.
	promptFault = regexp.MustCompile(`context[_ ](length|size)|content_filter`)
)

// server speaks Chat Completions, and learns which parameters its peer rejects.
type server struct {
	chat          openai.ChatCompletionService
	model         string
	apiKey        string
	noTemperature atomic.Bool
	// newTokenLimit sends max_completion_tokens instead of max_tokens. The old name
	// goes first: servers that want the new one say so, but Ollama ignores it in silence.
	newTokenLimit atomic.Bool
}

type completion struct {
	text                           string
	unusable                       error // the server answered, but with no whole reply
	promptTokens, completionTokens int64
}

func newServer(opts Options) *server {
	options := []option.RequestOption{option.WithMaxRetries(0), option.WithMiddleware(boundBody)}
	if opts.BaseURL != "" {
		options = append(options, option.WithBaseURL(opts.BaseURL))
	}
	if opts.APIKey != "" {
		options = append(options, option.WithAPIKey(opts.APIKey))
	}
	return &server{chat: openai.NewClient(options...).Chat.Completions, model: opts.Name, apiKey: opts.APIKey}
}

func boundBody(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	resp, err := next(req)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxReplyBytes)
	}
	return resp, err
}

func (s *server) complete(ctx context.Context, q Question, turns []string) (completion, error) {
	for {
		params := s.params(q, turns)
		reply, err := s.chat.New(ctx, params)
		if err == nil {
			return read(reply)
		}
		if blamesPrompt(err) {
			return completion{}, fmt.Errorf("%w: %w", errPromptRefused, s.describe(err))
		}
		// Each pass drops a parameter for good, so this ends.
		if !s.dropRejected(params, err) {
			return completion{}, s.describe(err)
		}
	}
}

func (s *server) params(q Question, turns []string) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{
		Model:    s.model,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(q.System)},
		ResponseFormat: openai.ChatCompletionNewParamsResponseFormatUnion{OfJSONSchema: &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: q.SchemaName, Strict: openai.Bool(true), Schema: q.Schema},
		}},
	}
	for i, turn := range turns {
		if i%2 == 0 {
			params.Messages = append(params.Messages, openai.UserMessage(turn))
		} else {
			// Some servers refuse an empty message.
			params.Messages = append(params.Messages, openai.AssistantMessage(cmp.Or(turn, "(no reply)")))
		}
	}
	if !s.noTemperature.Load() {
		params.Temperature = openai.Float(0)
	}
	if s.newTokenLimit.Load() {
		params.MaxCompletionTokens = openai.Int(maxReplyTokens)
	} else {
		params.MaxTokens = openai.Int(maxReplyTokens)
	}
	return params
}

// blamesPrompt reports whether a working server turned down this one prompt.
func blamesPrompt(err error) bool {
	refusal, ok := errors.AsType[*openai.Error](err)
	return ok && refusal.StatusCode == http.StatusBadRequest && promptFault.Match(refusal.DumpResponse(true))
}

// dropRejected reports whether err blames a parameter that can be done without.
func (s *server) dropRejected(sent openai.ChatCompletionNewParams, err error) bool {
	refusal, ok := errors.AsType[*openai.Error](err)
	if !ok || (refusal.StatusCode != http.StatusBadRequest && refusal.StatusCode != http.StatusUnprocessableEntity) {
		return false
	}
	switch text := string(refusal.DumpResponse(true)); {
	case sent.Temperature.Valid() && strings.Contains(text, "temperature"):
		s.noTemperature.Store(true)
	case sent.MaxTokens.Valid() && strings.Contains(text, "max_tokens"):
		s.newTokenLimit.Store(true)
	default:
		return false
	}
	return true
}

// describe leaves out the request's URL, and the key, which servers echo.
func (s *server) describe(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	text := err.Error()
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		text = fmt.Sprintf("the server answered %d: %s", refusal.StatusCode, cmp.Or(refusal.Message, refusal.Code, http.StatusText(refusal.StatusCode)))
	}
	if s.apiKey != "" {
		text = strings.ReplaceAll(text, s.apiKey, "[API_KEY]")
	}
	return errors.New(text)
}

func read(reply *openai.ChatCompletion) (completion, error) {
	if reply == nil || len(reply.Choices) == 0 {
		return completion{}, errors.New("the server's answer has no choices")
	}
	choice := reply.Choices[0]
	got := completion{
		text:         choice.Message.Content,
		promptTokens: max(0, reply.Usage.PromptTokens), completionTokens: max(0, reply.Usage.CompletionTokens),
	}
	switch {
	case choice.Message.Refusal != "":
		got.text, got.unusable = choice.Message.Refusal, errors.New("it is a refusal, but only a diagnosis is asked for")
	case choice.FinishReason == "length":
		got.unusable = errors.New("it was cut off; keep each text to one short sentence")
	case choice.FinishReason == "content_filter":
		got.unusable = errors.New("a content filter withheld it; do not quote the error")
	}
	return got, nil
}
