package shop

import "testing"

func TestTotal(t *testing.T) {
	if Total(3, 4) != 12 {
		t.Fail()
	}
}
