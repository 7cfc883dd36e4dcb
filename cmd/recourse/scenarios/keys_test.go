package scenarios

import (
	"net/http"
	"strings"
	"testing"

	"github.com/recourse-svc/recourse/cmd/recourse/internal/servicetest"
	"github.com/recourse-svc/recourse/internal/keys"
)

func TestAKeyWorksOnEveryReplicaUntilItIsRevoked(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t)
	other := s.Replica()
	created := s.Post("/v1/keys", object{"name": "agent", "role": "caller"}).Expect(http.StatusCreated)
	key := created.Text("key")
	other.As(key).Interpret(httpFailure(503))
	other.As(key).Get("/v1/interpretations").ExpectProblem(403, "forbidden", "oncall")
	if list := s.Get("/v1/keys"); list.Text("items.0.name") != "agent" || strings.Contains(string(list.Body)+s.DB.Dump(), key) {
		t.Errorf("the key is missing from the list, or kept in the clear: %s", list.Body)
	}

	s.Delete("/v1/keys/" + created.Text("id")).Expect(http.StatusOK)
	s.As(key).Post("/v1/interpret", httpFailure(503)).ExpectProblem(401, "unauthorized", "revoked")
	servicetest.Eventually(t, "the other replica to refuse the key", func() bool {
		return other.As(key).Post("/v1/interpret", httpFailure(503)).Status == http.StatusUnauthorized
	})
}

func TestOnlyAnUnboundAdminMakesKeys(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t)
	wish := object{"name": "mine", "role": "admin"}
	s.As("").Post("/v1/keys", wish).ExpectProblem(401, "unauthorized", "Bearer")
	s.NewKey(keys.OnCall, "").Post("/v1/keys", wish).ExpectProblem(403, "forbidden", "admin")
	s.NewKey(keys.Admin, "north").Post("/v1/keys", wish).ExpectProblem(403, "forbidden", "bound")
	s.Post("/v1/keys", object{"name": "x", "role": "root"}).ExpectProblem(400, "invalid_request", "caller, oncall, admin")
	s.Post("/v1/keys", object{"role": "caller"}).ExpectProblem(400, "invalid_request", "name is required")
}

func TestKeysFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t)
	key := strings.TrimSpace(s.Run("", "keys", "create", "night-shift", "--role", "oncall").Stdout)
	s.As(key).Get("/v1/interpretations").Expect(http.StatusOK)
	s.Run("", "keys", "revoke", s.Get("/v1/keys").Text("items.0.id"))
	if list := s.Run("", "keys", "list").Stdout; !strings.Contains(list, "night-shift") || !strings.Contains(list, "revoked") {
		t.Errorf("got %s", list)
	}
	if out := s.As(key).Run("", "keys", "list"); out.Status != 1 || !strings.Contains(out.Stderr, "revoked") {
		t.Errorf("got %+v", out)
	}
}
