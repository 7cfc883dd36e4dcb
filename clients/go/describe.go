package recourse

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const (
	maxChain        = 32
	maxMessageBytes = 16_000
	maxBodyBytes    = 48_000
	maxHeaders      = 40
	maxHeaderBytes  = 256
)

// Only reply headers that bear on a verdict are sent. Others hold cookies and signed URLs.
var tellingHeader = regexp.MustCompile(`retry|rate-?limit|quota|error|request-?id|^(?:date|content-type|grpc-status|cf-mitigated)$`)

// description is a report's error.
type description struct {
	Message  string            `json:"message"`
	Status   int               `json:"status,omitempty"`
	Code     string            `json:"code,omitempty"`
	GRPCCode string            `json:"grpc_code,omitempty"`
	SQLState string            `json:"sqlstate,omitempty"`
	ExitCode int               `json:"exit_code,omitempty"`
	Command  string            `json:"command,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	Details  string            `json:"details,omitempty"`
	Body     string            `json:"body,omitempty"`
	Stderr   string            `json:"stderr,omitempty"`
}

// describe reads the errors of common libraries by their shape, without
// importing them. Of each fact it keeps the outermost.
func describe(err error, requests ...*http.Request) description {
	d := description{Message: cmp.Or(fmt.Sprint(err), fmt.Sprintf("%T", err))} // Sprint survives an Error that panics
	secrets := scrubber{}
	for _, req := range requests {
		secrets.learnRequest(req)
	}
	links, _ := unwrapAll(err)
	for _, link := range links {
		secrets.learn(link)
		d.read(link)
	}
	d.Message = cut(secrets.message(d.Message), maxMessageBytes)
	d.Details = cut(secrets.message(d.Details), maxMessageBytes)
	d.Body = cut(secrets.body(d.Body), maxBodyBytes)
	d.Stderr = cut(scrubOutput(d.Command, d.Stderr), maxBodyBytes)
	d.Command = cut(scrubCommand(d.Command), maxMessageBytes)
	d.Code, d.SQLState = cut(d.Code, maxHeaderBytes), cut(d.SQLState, maxHeaderBytes)
	for name, value := range d.Headers {
		d.Headers[name] = cut(secrets.message(value), maxHeaderBytes)
	}
	return d
}

// unwrapAll lists an error's tree, outermost first, and reports whether it
// holds several failures, as opposed to one with a label ("%w: %w").
func unwrapAll(err error) (links []error, joined bool) {
	links = []error{err}
	for i := 0; i < len(links) && i < maxChain; i++ {
		safely(func() {
			switch link := links[i].(type) { //nolint:errorlint // this is the walk that errors.As would do
			case interface{ Unwrap() error }:
				if inner := link.Unwrap(); inner != nil {
					links = append(links, inner)
				}
			case interface{ Unwrap() []error }:
				inner := link.Unwrap()
				links = append(links, inner[:min(len(inner), maxChain)]...)
				if fmt.Sprintf("%T", link) == "*fmt.wrapErrors" {
					inner = slices.DeleteFunc(slices.Clone(inner), isSentinel)
				}
				joined = joined || len(inner) > 1
			}
		})
	}
	return links, joined
}

// isSentinel reports whether an error is only a label, as errors.New makes.
func isSentinel(err error) bool { return fmt.Sprintf("%T", err) == "*errors.errorString" }

// read takes the facts of one error, and none of those it wraps.
//
//nolint:errorlint // see unwrapAll
func (d *description) read(err error) {
	safely(func() {
		switch e := err.(type) {
		case *Failure:
			d.takeReply(e.Status, e.Headers, e.Body)
			d.Code, d.Command = cmp.Or(d.Code, e.Code), cmp.Or(d.Command, e.Command)
		case *exec.ExitError: // for a signal the code is -1, and the message names it
			d.ExitCode, d.Stderr = max(e.ExitCode(), 0), string(e.Stderr)
		case interface{ SQLState() string }: // pgx, lib/pq
			d.SQLState = cmp.Or(d.SQLState, e.SQLState())
		case interface{ ErrorCode() string }: // AWS
			d.Code = cmp.Or(d.Code, e.ErrorCode())
		default:
			d.readGRPC(err)
			d.readHTTP(err)
		}
	})
}

func (d *description) readGRPC(err error) {
	if status := callMethod(err, "GRPCStatus"); status != nil && d.GRPCCode == "" {
		d.GRPCCode = fmt.Sprint(callMethod(status, "Code"))
		details, _ := callMethod(status, "Details").([]any)
		for _, detail := range details {
			if delay := callMethod(callMethod(detail, "GetRetryDelay"), "AsDuration"); delay != nil {
				d.Details = fmt.Sprint("retry after ", delay)
			}
		}
	}
}

// readHTTP covers the SDKs of OpenAI, Anthropic, GitHub, Azure, AWS and Google.
func (d *description) readHTTP(err error) {
	body, _ := callMethod(err, "RawJSON").(string)
	if res := responseOf(err); res != nil { //nolint:bodyclose // the SDK has closed it
		d.takeReply(res.StatusCode, res.Header, body)
	} else if status := cmp.Or(field[int](err, "StatusCode"), field[int](err, "HTTPStatusCode")); status != 0 {
		d.takeReply(status, nil, body)
	} else if header := field[http.Header](err, "Header"); header != nil {
		d.takeReply(field[int](err, "Code"), header, field[string](err, "Body"))
	}
}

func (d *description) takeReply(status int, headers map[string][]string, body string) {
	if d.Status == 0 && status >= 100 && status < 600 {
		d.Status = status
	}
	d.Body = cmp.Or(d.Body, body)
	if d.Headers == nil {
		d.Headers = map[string]string{}
	}
	for _, written := range slices.Sorted(maps.Keys(headers)) {
		name, values := strings.ToLower(written), headers[written]
		fits := len(d.Headers) < maxHeaders && len(name) <= maxHeaderBytes && len(values) > 0
		if fits && d.Headers[name] == "" && tellingHeader.MatchString(name) && !strings.HasSuffix(name, "-bin") {
			d.Headers[name] = values[0]
		}
	}
}

func (s scrubber) learn(err error) {
	if e, ok := err.(*url.Error); ok && e != nil { //nolint:errorlint // see unwrapAll
		s.learnURL(e.URL)
	}
	s.learnRequest(field[*http.Request](err, "Request"))
	if res := responseOf(err); res != nil { //nolint:bodyclose // the SDK has closed it
		s.learnRequest(res.Request)
	}
}

func responseOf(err error) *http.Response {
	return cmp.Or(field[*http.Response](err, "Response"), field[*http.Response](err, "RawResponse"),
		field[*http.Response](field[any](err, "Response"), "Response"))
}

// field returns the named field of a struct or of what points to one, or else T's zero value.
func field[T any](value any, name string) (found T) {
	safely(func() {
		if v := reflect.Indirect(reflect.ValueOf(value)); v.Kind() == reflect.Struct {
			if f := v.FieldByName(name); f.IsValid() {
				found, _ = f.Interface().(T)
			}
		}
	})
	return found
}

// callMethod returns the result of a method that takes nothing, or nil.
func callMethod(value any, name string) (result any) {
	if value != nil {
		safely(func() {
			if method := reflect.ValueOf(value).MethodByName(name); method.IsValid() {
				result = method.Call(nil)[0].Interface()
			}
		})
	}
	return result
}

// safely runs code that handles other people's values. One that only resembles
// a library's error, or is a nil pointer, is still reported by its message.
func safely(f func()) {
	defer func() { _ = recover() }()
	f()
}
