module github.com/recourse-svc/recourse/clients/go

go 1.24
