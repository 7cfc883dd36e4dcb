package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/recourse-svc/recourse/internal/config"
	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/page"
	"github.com/recourse-svc/recourse/internal/textfile"
)

const (
	remoteTimeout = 2 * time.Minute
	maxReplyBytes = 128 << 20
)

// remote is the running server that a command talks to.
type remote struct {
	url     string
	dataDir string
}

// bindRemote adds the flags that find the server to cmd and its subcommands.
func bindRemote(cmd *cobra.Command) *remote {
	r := &remote{}
	flags := cmd.PersistentFlags()
	flags.StringVar(&r.url, "url", "", "the server, also RECOURSE_URL; its key is RECOURSE_KEY (default: the one that uses the data directory)")
	flags.StringVar(&r.dataDir, "data-dir", "", "where a local server keeps its address and admin key (default: the user's state directory)")
	return r
}

// locate returns the server's base URL and the key to show it.
func (r *remote) locate() (base, key string, err error) {
	dir := cmp.Or(r.dataDir, os.Getenv("RECOURSE_DATA_DIR"))
	if dir == "" {
		dir, _ = config.DefaultDataDir(os.Getenv) // without one, the environment must say it all
	}
	recorded, _ := textfile.ReadFile(filepath.Join(dir, config.URLFile), 4096)
	base = cmp.Or(r.url, os.Getenv("RECOURSE_URL"), strings.TrimSpace(string(recorded)), os.Getenv("RECOURSE_LISTEN"), "127.0.0.1:8080")
	if !strings.Contains(base, "://") {
		base = "http://" + base
	}
	if key = cmp.Or(os.Getenv("RECOURSE_KEY"), os.Getenv("RECOURSE_ADMIN_KEY")); key == "" {
		if key, err = keys.ReadFile(filepath.Join(dir, config.AdminKeyFile)); err != nil {
			return "", "", fmt.Errorf("no API key: %w; start `recourse serve`, pass its --data-dir, or set RECOURSE_KEY", err)
		}
	}
	return strings.TrimRight(base, "/"), strings.TrimSpace(key), nil
}

// send makes one request and returns the body of a 2xx reply. A problem's
// detail becomes the error. The header may be nil.
func (r *remote) send(ctx context.Context, method, path string, header http.Header, body []byte) ([]byte, error) {
	base, key, err := r.locate()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if header != nil {
		req.Header = header.Clone()
	}
	req.Header.Set("Authorization", "Bearer "+key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, fmt.Errorf("no answer from %s (%w); start `recourse serve`, or pass --url", base, errors.Unwrap(err))
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxReplyBytes))
	if err != nil || resp.StatusCode/100 == 2 {
		return answer, err
	}
	var refusal struct{ Detail string }
	if json.Unmarshal(answer, &refusal) != nil || refusal.Detail == "" {
		return nil, fmt.Errorf("%s answered %s; is it a Recourse server?", base, resp.Status)
	}
	return nil, errors.New(refusal.Detail)
}

// call sends in as JSON, unless it is nil, and decodes the reply into out.
func (r *remote) call(ctx context.Context, method, path string, in, out any) error {
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	answer, err := r.send(ctx, method, path, nil, body)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(answer, out); err != nil {
		return fmt.Errorf("the server's answer cannot be read: %w", err)
	}
	return nil
}

// listAll follows a list's cursors until it has limit items, or all of them if limit is 0.
func listAll[T any](ctx context.Context, r *remote, path string, query url.Values, limit int) ([]T, error) {
	items := []T{}
	for {
		var list page.List[T]
		if err := r.call(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &list); err != nil {
			return nil, err
		}
		items = append(items, list.Items...)
		if limit > 0 && len(items) >= limit {
			return items[:limit], nil
		}
		if list.NextCursor == nil {
			return items, nil
		}
		query.Set("cursor", *list.NextCursor)
	}
}
