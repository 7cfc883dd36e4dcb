package console

import (
	"fmt"
	"time"

	"github.com/recourse-svc/recourse/interpret/stats"
)

// chart is a stacked bar chart. Every length is a percentage of the plot, so
// that it fits any width while its labels keep their size.
type chart struct {
	Bars         []bar
	Grid, Labels []tick
}

type bar struct {
	X, Width float64
	Title    string
	Parts    []part
}

// part is one action's stretch of a bar.
type part struct {
	Action        string
	Start, Length float64
}

type tick struct {
	At    float64
	Label string
}

const (
	gridSteps  = 4
	timeLabels = 5
)

func newChart(s stats.Summary) chart {
	var tallest int64
	for _, b := range s.Buckets {
		tallest = max(tallest, b.Total())
	}
	var c chart
	step := gridStep(tallest)
	for i := range int64(gridSteps + 1) {
		c.Grid = append(c.Grid, tick{At: 100 - float64(100*i)/gridSteps, Label: shortNumber(i * step)})
	}
	slot := 100 / float64(len(s.Buckets))
	for i, b := range s.Buckets {
		parts := shares(b.Counts, step*gridSteps)
		for n := range parts {
			parts[n].Start = 100 - parts[n].Start - parts[n].Length // SVG's y runs downwards
		}
		c.Bars = append(c.Bars, bar{X: (float64(i) + 0.12) * slot, Width: 0.76 * slot, Parts: parts, Title: fmt.Sprintf(
			"%s UTC: %d retry, %d fallback, %d escalate, %d ignore", b.Start.Format("Jan 2 15:04:05"), b.Retry, b.Fallback, b.Escalate, b.Ignore)})
		if label, ok := timeLabel(b.Start, s.Window); ok && i > 1 && i < len(s.Buckets)-2 {
			c.Labels = append(c.Labels, tick{At: float64(i) * slot, Label: label})
		}
	}
	return c
}

// timeLabel names the buckets that start at a round time, about timeLabels to a window.
func timeLabel(start time.Time, w stats.Window) (string, bool) {
	const day = 24 * time.Hour
	for _, every := range []time.Duration{2 * time.Minute, 15 * time.Minute, 6 * time.Hour, 2 * day, 7 * day} {
		if w.Length > every*timeLabels {
			continue
		}
		layout := "15:04"
		if every >= day {
			layout = "Jan 2"
		}
		return start.Format(layout), start.Truncate(every).Equal(start)
	}
	return "", false
}

// shares lays counts end to end, as percentages of whole. The gravest action comes first.
func shares(c stats.Counts, whole int64) []part {
	var parts []part
	var start float64
	for _, p := range []struct {
		action string
		count  int64
	}{{"escalate", c.Escalate}, {"fallback", c.Fallback}, {"retry", c.Retry}, {"ignore", c.Ignore}} {
		if p.count > 0 {
			length := 100 * float64(p.count) / float64(whole)
			parts = append(parts, part{p.action, start, length})
			start += length
		}
	}
	return parts
}

// gridStep returns the least round number of which gridSteps reach tallest.
func gridStep(tallest int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, digit := range []int64{1, 2, 3, 5} {
			if digit*power*gridSteps >= tallest {
				return digit * power
			}
		}
	}
}

func shortNumber(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%gM", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%gk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}
