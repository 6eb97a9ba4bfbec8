package losses

import (
	"fmt"
	"strings"
	"testing"
)

// describe marks a loss of held-out data with "held-out", and a part with "part".
func describe(readings []reading) string {
	var all []string
	for _, r := range readings {
		words := fmt.Sprintf("%s=%g", r.name, r.value)
		if r.heldOut {
			words += " held-out"
		}
		if r.part {
			words += " part"
		}
		all = append(all, words)
	}
	return strings.Join(all, ", ")
}

func TestLossesAreReadInTheUsualFormats(t *testing.T) {
	for _, c := range []struct{ line, want string }{
		{"iter 10: loss 3.1416, time 135.21ms, mfu 12.30%", "loss=3.1416"},
		{"step 250: train loss 1.9612, val loss 2.0655", "train loss=1.9612, val loss=2.0655 held-out"},
		{"Train Epoch: 1 [640/60000 (1%)]        Loss: 1.527702", "loss=1.527702"},
		{"Test set: Average loss: 0.0473, Accuracy: 9839/10000 (98%)", "average loss=0.0473 held-out"},
		{"Epoch: [0][  11/5005]   Time  0.312 ( 0.455)    Loss 6.9120e+00 (7.0000e+00)    Acc@1   0.00", "loss=6.912"},
		{"Test: [  1/196] Time  2.100 ( 2.100)    Loss 1.2000e+00 (1.2000e+00)", "loss=1.2 held-out"},
		{"| epoch   1 |   200/ 2983 batches | lr 20.00 | ms/batch 12.30 | loss  7.63 | ppl  2063.41", "loss=7.63"},
		{"| end of epoch   1 | time: 50.10s | valid loss  5.54 | valid ppl   254.10", "valid loss=5.54 held-out"},
		{"[0/25][3/782] Loss_D: 1.2000 Loss_G: 3.4000 D(x): 0.6000", "loss_d=1.2 part, loss_g=3.4 part"},
		{"[1,  2000] loss: 2.213", "loss=2.213"},
		{"loss: 2.301000  [   64/60000]", "loss=2.301"},
		{"8/8 ━━━━━━━━ 1s 9ms/step - accuracy: 0.9100 - loss: 3.1000e-04 - val_loss: 0.2500", "loss=0.00031, val_loss=0.25 held-out"},
		{"8/8 - 1s - 9ms/step - mae: nan - loss: nan", "loss=NaN"},
		{"Epoch 1:  50%|██  | 4/8 [00:01<00:01, 4.00it/s, v_num=0, train/loss_step=0.51, val_loss=inf.0]", "train/loss_step=0.51, val_loss=+Inf held-out"},
		{"Epoch 1:  50%|█| 4/8 [00:01<00:01, 4.00it/s, loss=0.51, val_loss=2.5", "loss=0.51"},
		{"{'loss': 0.6931, 'grad_norm': 1.5, 'learning_rate': 5e-05, 'epoch': 0.5}", "loss=0.6931"},
		{"{'eval_loss': '0.52', 'eval_runtime': '1.2', 'epoch': '1'}", "eval_loss=0.52 held-out"},
		{`{"step": 3, "loss": -12.5}`, "loss=-12.5"},
		{"Iter 200: Val loss 1.405, Val took 20.1s", "val loss=1.405 held-out"},
		{"loss=5.2, nll_loss=4.1, loss_scale=128", "loss=5.2, nll_loss=4.1 part"},
		{"loss: tensor(0.2500, device='mps:0', grad_fn=<NllLossBackward0>)", "loss=0.25"},
		{"loss tf.Tensor(0.25, shape=(), dtype=float32)", "loss=0.25"},
		{"Loss after 20 steps: 0.5", "loss=0.5"},
		{"LOSS (valid) = .5", "loss (valid)=0.5 held-out"},
		{"The loss is 0.5.", "the loss=0.5"},
		{"epoch 3 done | loss 0.5", "loss=0.5"},
		{"saved the best - loss: 0.5", "loss=0.5"},
		{"trainLoss=0.5 valLoss=0.6 MSELoss=0.1", "trainloss=0.5, valloss=0.6 held-out, mseloss=0.1 part"},
	} {
		got := describe(read([]byte(c.line)))
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.line, got, c.want)
		}
	}
}

func TestOtherLinesGiveNoLoss(t *testing.T) {
	for _, line := range []string{
		"",
		"accuracy: 0.93",
		"    loss = criterion(output, target)",
		"    loss = 0.5 * (real + fake)",
		"    loss = 1 - dice(output, target)",
		"    loss = 1.0 / count",
		"    loss = 0.5 * loss_a + 0.5 * loss_b",
		`  File "/project/loss.py", line 12, in loss`,
		"/project/losses/loss.py:12: UserWarning: the size differs",
		"Namespace(loss='mse', loss_weight=0.5, lr=0.1)",
		"Gradient overflow. Skipping step, reducing loss scale to 32768.0",
		"Epoch 3: val_loss improved from 0.51 to 0.42, saving model",
		"Epoch 4: val_loss did not improve from 0.42",
		"best loss: 0.42",
		"saved epoch=3-val_loss=0.42.ckpt",
		"saved val_loss=0.42-epoch=3.ckpt",
		"plotting the loss 3 times",
		"loss: information is missing",
		"loss: 12%",
		"packet loss: 0.5",
		"blossom: 0.93, glossary: 1.5, lossless=1, lossy: 0.2",
		"loss: 1e999",
	} {
		got := describe(read([]byte(line)))
		if got != "" {
			t.Errorf("%s gives %s", line, got)
		}
	}
}
