package model

import (
	"cmp"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	questions *prometheus.CounterVec
	calls     *prometheus.CounterVec
	tokens    *prometheus.CounterVec
	latency   prometheus.Histogram
}

func newMetrics(registerer prometheus.Registerer) metrics {
	with := promauto.With(registerer)
	return metrics{
		questions: with.NewCounterVec(prometheus.CounterOpts{
			Name: "recourse_model_questions_total", Help: "Questions for the model, by result: answered, cached, or the failure.",
		}, []string{"result"}),
		calls: with.NewCounterVec(prometheus.CounterOpts{
			Name: "recourse_model_calls_total", Help: "Calls to the model's server, by try and result: valid, or the failure.",
		}, []string{"try", "result"}),
		tokens: with.NewCounterVec(prometheus.CounterOpts{
			Name: "recourse_model_tokens_total", Help: "Tokens that the model's server reported, by kind.",
		}, []string{"kind"}),
		latency: with.NewHistogram(prometheus.HistogramOpts{
			Name: "recourse_model_call_seconds", Help: "Duration of calls to the model's server.",
			Buckets: prometheus.ExponentialBuckets(0.125, 2, 9),
		}),
	}
}

func (m metrics) countAnswer(a Answer) {
	result := "answered"
	if a.Cached {
		result = "cached"
	}
	m.questions.WithLabelValues(cmp.Or(string(a.Failure), result)).Inc()
}

func (m metrics) countCall(e Exchange, failure Failure) {
	m.calls.WithLabelValues(strconv.Itoa(e.Try), cmp.Or(string(failure), "valid")).Inc()
	m.tokens.WithLabelValues("prompt").Add(float64(e.PromptTokens))
	m.tokens.WithLabelValues("completion").Add(float64(e.CompletionTokens))
	m.latency.Observe(float64(e.LatencyMS) / 1000)
}
