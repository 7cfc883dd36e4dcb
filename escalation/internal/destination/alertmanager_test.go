package destination

import (
	"fmt"
	"io"
	"net/http"
	"testing"
)

// The parent package tests the life of an alert against a real Alertmanager.

func TestAlertmanagerClusterNeedsOneMemberToAccept(t *testing.T) {
	status, posts := http.StatusOK, 0
	_, healthy := serve(t, "alertmanager", func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user == "recourse" && password == token && r.URL.Path == alertmanagerPath {
			posts++
		}
		w.WriteHeader(status)
	})
	_, refusing := serve(t, "alertmanager", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) })
	d := configure(t, fmt.Sprintf(`type: alertmanager, url: [%q, %q], username: recourse, password: "${TOKEN}"`, refusing.URL, healthy.URL+alertmanagerPath), "")
	deliver(t, d, ticket(Opened, "search"))
	equal(t, "posts", posts, 1)
	status = http.StatusServiceUnavailable
	equal(t, "permanent while one member may recover", fail(t, d, ticket(Opened, "search")).Permanent, false)
}

func TestAlertmanagerGetsHostileTextInertAndBounded(t *testing.T) {
	var body []byte
	d, _ := serve(t, "alertmanager", func(_ http.ResponseWriter, r *http.Request) { body, _ = io.ReadAll(r.Body) })
	deliver(t, d, ticket(Opened, hostileMegabyte))
	contains(t, string(body), "‹!channel› ＠team")
	lacks(t, string(body), `\u003c`, "<", "@", "](", "`")
	equal(t, "bounded", len(body) < 32<<10, true)
}
