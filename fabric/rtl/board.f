board/audio_clock.sv
board/gaussip_top.sv
board/ring_oscillators.sv
