// Package e2e tests the client against the real server and real libraries. It
// is a module of its own, so that the client's users need none of them.
package e2e
