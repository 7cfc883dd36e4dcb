package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"github.com/recourse-svc/recourse/internal/textfile"
)

const tools = 20

type report struct {
	Tool        string          `json:"tool"`
	OperationID string          `json:"operation_id"`
	Error       json.RawMessage `json:"error"`
}

// workload makes the requests of one kind of load.
type workload struct {
	path string
	body func() []byte
}

func readErrors(path string) ([]json.RawMessage, error) {
	text, err := textfile.ReadFile(path, 64<<20)
	if err != nil {
		return nil, fmt.Errorf("%w; run from the repository's root, or pass -cases", err)
	}
	var errs []json.RawMessage
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		var r report
		if err := decoder.Decode(&r); err != nil {
			return nil, fmt.Errorf("%s: case %d: %w", path, len(errs)+1, err)
		}
		errs = append(errs, r.Error)
	}
	if len(errs) == 0 {
		return nil, fmt.Errorf("%s holds no cases", path)
	}
	return errs, nil
}

// reports draws an error at random for each request, with an operation id of its own.
func reports(errs []json.RawMessage, tool func() string) workload {
	return workload{"/v1/interpret", func() []byte {
		return fmt.Appendf(nil, `{"tool":%q,"operation_id":"%016x%016x","error":%s}`, tool(), rand.Uint64(), rand.Uint64(), errs[rand.N(len(errs))])
	}}
}

func anyTool() string { return fmt.Sprint("tool_", rand.N(tools)) }

var admissions = workload{"/v1/admit", func() []byte { return fmt.Appendf(nil, `{"tool":"admitted_%d"}`, rand.N(tools)) }}
