package recourse

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Fallback is another way to get a call's result. It runs when Recourse names its Tool.
type Fallback[T any] struct {
	// Call needs Tool and SideEffects. Arguments and CanModify are the first call's.
	Call Call
	Func func(context.Context) (T, error)
}

// Do runs fn, and when it fails, does what Recourse says. The error is one of:
//
//   - an [*Error], which holds the verdict and wraps fn's last error;
//   - fn's error as it was, if Recourse is unreachable or ctx ended during the call;
//   - fn's error joined to ctx's, or to the [*ServiceError] with which Recourse refused the report.
//
// With an error comes whatever the last try returned. A fallback's static
// response is decoded into T. The context given to fn ends when fn returns only
// if the call has a Timeout.
func Do[T any](ctx context.Context, client *Client, call Call, fn func(context.Context) (T, error), fallbacks ...Fallback[T]) (T, error) {
	var result T
	adapt := func(call Call, fn func(context.Context) (T, error)) tool {
		return tool{call, func(ctx context.Context, timeout time.Duration) (any, error) {
			if timeout > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, timeout)
				defer cancel()
			}
			var err error
			result, err = fn(ctx)
			return result, err
		}}
	}
	p := plan{first: adapt(call, fn), useStatic: func(_ string, response json.RawMessage) bool {
		var static T
		if json.Unmarshal(response, &static) != nil {
			return false
		}
		result = static
		return true
	}}
	for _, f := range fallbacks {
		if f.Func == nil {
			return result, fmt.Errorf("recourse: the fallback %q has no Func", f.Call.Tool)
		}
		p.fallbacks = append(p.fallbacks, adapt(f.Call, f.Func))
	}
	err := p.run(ctx, client)
	return result, err
}
