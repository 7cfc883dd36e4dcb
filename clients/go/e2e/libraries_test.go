package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/openai/openai-go"
	"github.com/openai/openai-go/option"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	recourse "github.com/recourse-svc/recourse/clients/go"
)

var completion = reply(200, `{"choices": [{"message": {"role": "assistant", "content": "Hello"}}]}`)

func chat(api *peer, options ...option.RequestOption) func(context.Context) (string, error) {
	sdk := openai.NewClient(append(options, option.WithBaseURL(api.URL), option.WithAPIKey(secret), option.WithMaxRetries(0))...)
	return func(ctx context.Context) (string, error) {
		messages := []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Hi")}
		answer, err := sdk.Chat.Completions.New(ctx, openai.ChatCompletionNewParams{Model: "any", Messages: messages})
		if err != nil {
			return "", err
		}
		return answer.Choices[0].Message.Content, nil
	}
}

func TestOpenAIWaitsOutAThrottle(t *testing.T) {
	limited := reply(429, `{"error": {"code": "rate_limit_exceeded", "message": "Rate limit reached."}}`, "retry-after-ms", "300")
	viaDo, viaTransport := newPeer(t, limited, completion), newPeer(t, limited, completion)
	equal(t, "Do", must(recourse.Do(t.Context(), shared.connect(t), newCall(recourse.None), chat(viaDo))), "Hello")
	guarded := option.WithHTTPClient(&http.Client{Transport: newTransport(t, recourse.None)})
	equal(t, "Transport", must(chat(viaTransport, guarded)(t.Context())), "Hello")
	for _, api := range []*peer{viaDo, viaTransport} {
		sent := api.requests()
		equal(t, "waited", len(sent) == 2 && sent[1].at.Sub(sent[0].at) >= 300*time.Millisecond, true)
	}
}

func TestOpenAIFallsBackAtOnceOnAnEmptyAccount(t *testing.T) {
	empty, call, backup := newPeer(t, noCredit), newCall(recourse.None), newCall(recourse.None)
	shared.register(t, backup.Tool, `{}`)
	shared.register(t, call.Tool, `{"fallbacks": ["`+backup.Tool+`"]}`)
	fallback := recourse.Fallback[string]{Call: backup, Func: chat(newPeer(t, completion))}
	equal(t, "result", must(recourse.Do(t.Context(), shared.connect(t), call, chat(empty), fallback)), "Hello")
	equal(t, "requests", len(empty.requests()), 1)
	verdict := shared.log(t, call.Tool)[0]
	equal(t, "verdict", fmt.Sprint(verdict.Action, " ", verdict.Code, " ", verdict.Retry.DelayMS), "FALLBACK insufficient_quota 0")
}

// draining is a gRPC service that fails its first call.
type draining struct {
	healthpb.UnimplementedHealthServer
	err      error
	trailer  metadata.MD
	calls    atomic.Int32
	failedAt atomic.Pointer[time.Time]
}

func (d *draining) Check(ctx context.Context, _ *healthpb.HealthCheckRequest) (*healthpb.HealthCheckResponse, error) {
	if d.calls.Add(1) > 1 {
		return &healthpb.HealthCheckResponse{}, nil
	}
	d.failedAt.Store(new(time.Now()))
	if err := grpc.SetTrailer(ctx, d.trailer); err != nil {
		return nil, err
	}
	return nil, d.err
}

func (d *draining) call(t *testing.T, call recourse.Call) error {
	listener, server := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer()
	healthpb.RegisterHealthServer(server, d)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	conn := must(grpc.NewClient("passthrough:///"+listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDisableRetry()))
	defer conn.Close()
	_, err := recourse.Do(t.Context(), shared.connect(t), call, func(ctx context.Context) (*healthpb.HealthCheckResponse, error) {
		var trailer metadata.MD
		answer, err := healthpb.NewHealthClient(conn).Check(ctx, &healthpb.HealthCheckRequest{}, grpc.Trailer(&trailer))
		if err != nil {
			return nil, &recourse.Failure{Err: err, Headers: trailer}
		}
		return answer, nil
	})
	return err
}

func TestGRPCWaitsAsLongAsItIsTold(t *testing.T) {
	unavailable := status.New(codes.Unavailable, "draining")
	retryInfo := &errdetails.RetryInfo{RetryDelay: durationpb.New(300 * time.Millisecond)}
	for _, service := range []*draining{
		{err: unavailable.Err(), trailer: metadata.Pairs("grpc-retry-pushback-ms", "300")},
		{err: must(unavailable.WithDetails(retryInfo)).Err()},
	} {
		call := newCall(recourse.None)
		equal(t, "error", service.call(t, call), nil)
		equal(t, "waited", time.Since(*service.failedAt.Load()) >= 300*time.Millisecond, true)
		verdict := shared.log(t, call.Tool)[0]
		equal(t, "code", verdict.Code, "UNAVAILABLE")
		equal(t, "the hint set the wait", verdict.Retry.DelayMS >= 300 && verdict.Retry.DelayMS <= 330, true)
	}
}

func TestGRPCObeysANegativePushback(t *testing.T) {
	service := &draining{err: status.Error(codes.Unavailable, "draining"), trailer: metadata.Pairs("grpc-retry-pushback-ms", "-1")}
	err := service.call(t, newCall(recourse.None))
	equal(t, "vetoed", slices.Contains(stopped(t, err, recourse.ErrEscalated).Verdict.RulesApplied, "server_veto"), true)
	equal(t, "the status survives", status.Code(err), codes.Unavailable)
	equal(t, "calls", service.calls.Load(), 1)
}

func TestAProcessIsReportedWithoutItsCredentials(t *testing.T) {
	network, target := newPeer(t, forward), refusingURL(t)+"?k="+secret
	_, err := recourse.Do(t.Context(), shared.connect(t, network.inBetween), newCall(recourse.Irreversible), func(context.Context) ([]byte, error) {
		curl := exec.Command("curl", "-sS", "-H", "Authorization: Bearer "+secret, target)
		out, err := curl.Output()
		return out, &recourse.Failure{Err: err, Command: curl.String()}
	})
	equal(t, "exit code", stopped(t, err, recourse.ErrEscalated).Verdict.Classification.Codes["exit"], "7")
	contains(t, network.bodies(), "curl: (7)", true)
	contains(t, network.bodies(), secret, false)
}

// newDatabase makes one in the shared server's own Postgres.
func newDatabase(t *testing.T) string {
	url := func(name string) string {
		return "postgres://recourse@/" + name + "?host=" + shared.dataDir + "/postgres"
	}
	name := newCall(recourse.None).Tool
	must(connectDatabase(t, url("postgres")).Exec(t.Context(), "CREATE DATABASE "+name))
	return url(name)
}

func connectDatabase(t *testing.T, url string) *pgx.Conn {
	conn := must(pgx.Connect(t.Context(), url))
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

func TestNoTableOrValueReachesTheModel(t *testing.T) {
	model := newPeer(t, reply(503, `{"error": {"message": "The model is away, so the registry advises."}}`))
	server := must(startServer(t.TempDir(), "--database-url", newDatabase(t), "--model", "recorder", "--model-base-url", model.URL))
	defer server.stop()
	client, url := server.connect(t), newDatabase(t)+"&deadlock_timeout=50ms"
	defer client.Close()
	db := connectDatabase(t, url)
	must(db.Exec(t.Context(), `CREATE TABLE payroll_ledger (badge_code text PRIMARY KEY, paid int DEFAULT 0);
		INSERT INTO payroll_ledger VALUES ('zebra-4471'), ('otter-9032')`))

	pay := newCall(recourse.Write)
	var bothHoldALock, payers sync.WaitGroup
	bothHoldALock.Add(2)
	for _, badges := range [][]string{{"zebra-4471", "otter-9032"}, {"otter-9032", "zebra-4471"}} {
		conn, meet := connectDatabase(t, url), sync.OnceFunc(func() { bothHoldALock.Done(); bothHoldALock.Wait() })
		payers.Go(func() {
			_, err := recourse.Do(t.Context(), client, pay, func(ctx context.Context) (any, error) {
				return nil, pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
					for _, badge := range badges {
						if _, err := tx.Exec(ctx, "UPDATE payroll_ledger SET paid = paid + 1 WHERE badge_code = $1", badge); err != nil {
							return err
						}
						meet()
					}
					return nil
				})
			})
			equal(t, "pay", err, nil)
		})
	}
	payers.Wait()
	var paid int
	equal(t, "read back", db.QueryRow(t.Context(), "SELECT sum(paid) FROM payroll_ledger").Scan(&paid), nil)
	equal(t, "paid", paid, 4)
	equal(t, "code", server.log(t, pay.Tool)[0].Code, "40P01")

	_, err := recourse.Do(t.Context(), client, newCall(recourse.Write), func(ctx context.Context) (any, error) {
		return db.Exec(ctx, "INSERT INTO payroll_ledger VALUES ('zebra-4471')")
	})
	equal(t, "code", stopped(t, err, recourse.ErrEscalated).Verdict.Code, "23505")

	contains(t, model.bodies(), "deadlock detected", true)
	contains(t, model.bodies(), "duplicate key", true)
	for private := range strings.FieldsSeq("payroll_ledger badge_code zebra-4471 otter-9032") {
		contains(t, model.bodies()+err.Error(), private, false)
	}
}
