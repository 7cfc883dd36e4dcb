//go:build !race

package drills

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

// cut says what the proxy does to the commit of a marked transaction.
type cut int32

const (
	noCut        cut = iota
	beforeCommit     // Postgres never hears of the commit
	afterCommit      // Postgres commits, and its answer is lost
)

// marker, in a report, marks its transaction.
const marker = "marked-for-the-cut"

// proxy stands between a server and its Postgres.
type proxy struct {
	url  string
	next atomic.Int32 // a cut, used once
	// frozen, while locked, lets nothing through and closes nothing.
	frozen sync.RWMutex
}

func newProxy(t *testing.T, databaseURL string) *proxy {
	target, err := url.Parse(databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	socket := filepath.Join(target.Query().Get("host"), ".s.PGSQL.5432")
	target.Host, target.RawQuery = listener.Addr().String(), "sslmode=disable"
	p := &proxy{url: target.String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.relay(client, socket)
		}
	}()
	return p
}

func (p *proxy) relay(client net.Conn, socket string) {
	defer client.Close()
	server, err := net.Dial("unix", socket)
	if err != nil {
		return
	}
	defer server.Close()
	answersEnded := make(chan struct{})
	go func() {
		_, _ = io.Copy(client, server) // either side may hang up
		client.Close()
		close(answersEnded)
	}()
	marked, buffer := false, make([]byte, 64<<10)
	for {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		p.frozen.RLock()
		marked = marked || bytes.Contains(buffer[:n], []byte(marker))
		p.frozen.RUnlock()
		how := noCut
		if marked && bytes.Contains(bytes.ToLower(buffer[:n]), []byte("commit\x00")) {
			how, marked = cut(p.next.Swap(int32(noCut))), false
		}
		if how == beforeCommit {
			return
		}
		if how == afterCommit {
			client.Close()
		}
		if _, err := server.Write(buffer[:n]); err != nil || how == afterCommit {
			<-answersEnded
			return
		}
	}
}
