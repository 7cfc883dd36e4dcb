package e2e

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	recourse "github.com/recourse-svc/recourse/clients/go"
)

const patience = 20 * time.Second

var (
	binary string
	shared *server
)

// TestMain starts the server that RECOURSE_BINARY names, or builds it.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("/tmp", "recourse-") // short enough for a Unix socket
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if binary = os.Getenv("RECOURSE_BINARY"); binary == "" {
		binary = filepath.Join(dir, "recourse")
		if out, err := exec.Command("go", "build", "-C", "../../..", "-o", binary, "./cmd/recourse").CombinedOutput(); err != nil {
			log.Fatalf("%v: %s", err, out)
		}
	}
	if shared, err = startServer(dir); err != nil {
		log.Fatal(err)
	}
	defer shared.stop()
	m.Run()
}

type server struct {
	url, key, dataDir string
	process           *exec.Cmd
}

func startServer(dataDir string, flags ...string) (*server, error) {
	s := &server{key: rand.Text() + rand.Text(), dataDir: dataDir}
	s.process = exec.Command(binary, append([]string{"serve", "--data-dir", dataDir, "--listen", "127.0.0.1:0", "--log-level", "error"}, flags...)...)
	s.process.Env = append(slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "RECOURSE_") || strings.HasPrefix(setting, "DATABASE_") || strings.HasPrefix(setting, "OPENAI_")
	}), "RECOURSE_ADMIN_KEY="+s.key, "RECOURSE_SECRET_KEY="+base64.StdEncoding.EncodeToString([]byte(s.key[:32])))
	s.process.Stderr = os.Stderr
	stdout, err := s.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if _, url, found := strings.Cut(lines.Text(), "serving at "); found {
			s.url = url
			return s, nil
		}
	}
	return nil, fmt.Errorf("the server did not start: %w", s.process.Wait())
}

func (s *server) stop() {
	if err := errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait()); err != nil {
		log.Print("stop the server: ", err)
	}
}

func (s *server) request(t *testing.T, method, path, body string) []byte {
	t.Helper()
	req := must(http.NewRequest(method, s.url+path, strings.NewReader(body)))
	req.Header.Set("Authorization", "Bearer "+s.key)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	data := must(io.ReadAll(res.Body))
	if res.StatusCode/100 != 2 {
		t.Fatalf("%s %s: %s", method, path, data)
	}
	return data
}

func (s *server) register(t *testing.T, tool, settings string) {
	t.Helper()
	s.request(t, http.MethodPut, "/v1/registry/tools/"+tool, settings)
}

// log returns a tool's recorded verdicts, oldest first.
func (s *server) log(t *testing.T, tool string) []recourse.Verdict {
	t.Helper()
	items := decode[struct{ Items []recourse.Verdict }](s.request(t, http.MethodGet, "/v1/interpretations?tool="+tool, "")).Items
	slices.Reverse(items)
	return items
}

// connect makes a client whose patience keeps a busy machine from looking like an outage.
func (s *server) connect(t *testing.T, adjust ...func(*recourse.Config)) *recourse.Client {
	config := recourse.Config{URL: s.url, Key: s.key, AdmitTimeout: patience}
	for _, f := range adjust {
		f(&config)
	}
	client := must(recourse.New(config))
	t.Cleanup(func() { client.Close() })
	return client
}

// newCall names a tool of the test's own, so that no circuit or incident is shared.
func newCall(effects recourse.SideEffects) recourse.Call {
	return recourse.Call{Tool: "tool_" + strings.ToLower(rand.Text()[:8]), SideEffects: effects}
}

func stopped(t *testing.T, err, reason error) recourse.Error {
	t.Helper()
	var stop *recourse.Error
	if !errors.As(err, &stop) || !errors.Is(err, reason) {
		t.Fatalf("got the error %v, want %q", err, reason)
	}
	return *stop
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text, part string, want bool) {
	t.Helper()
	if strings.Contains(text, part) != want {
		t.Errorf("holding %q should be %t for: %.2000s", part, want, text)
	}
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(patience); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatal("the condition never held")
		}
	}
}

func flush(t *testing.T, client *recourse.Client) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	equal(t, "flush", client.Flush(ctx), nil)
}

func decode[T any](data []byte) (value T) {
	err := json.Unmarshal(data, &value)
	return must(value, err)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
