-- Wireshark dissector for gaussip, protocol version 1: the handshake and the clear header of
-- audio packets. `gaussip dissector --install` puts it in place; `gaussip inspect --keylog`
-- opens what is sealed.
--
-- Wireshark 4.0 has Lua 5.2, so this file uses no bitwise operators.

set_plugin_info({ version = "1", description = "gaussip: private audio over IEEE 802.15.4" })

local PAN_ID = 0x6750
local TAG_BYTES = 16
local KEY_BYTES = 32
local SEALED_DATA, PLAINTEXT_DATA, LAST_DATA = 0x20, 0x28, 0x2F

local TYPES = {
  [0x10] = "HELLO", [0x11] = "CHALLENGE", [0x12] = "INIT", [0x13] = "RESPONSE",
  [0x14] = "PAIRING", [0x15] = "PAIRING", [0x16] = "PAIRING", [0x17] = "PAIRING",
  [SEALED_DATA] = "DATA", [PLAINTEXT_DATA] = "Plaintext DATA",
}
local MODES = { [0] = "sealed", "plaintext" }
local VERDICTS = { [0] = "go on", "other version", "other mode", "busy" }
local CONTROLS = {
  [0] = "nothing", "report", "settings", "rekey", "hang up", "propose move", "accept move",
  "ping", "pong",
}

local gaussip = Proto("gaussip", "gaussip private audio")

local fields = {
  type = ProtoField.uint8("gaussip.type", "Type", base.HEX, TYPES),
  version = ProtoField.uint8("gaussip.version", "Version"),
  mode = ProtoField.uint8("gaussip.mode", "Mode", base.DEC, MODES),
  verdict = ProtoField.uint8("gaussip.verdict", "Verdict", base.DEC, VERDICTS),
  random = ProtoField.bytes("gaussip.random", "Random"),
  challenge = ProtoField.bytes("gaussip.challenge", "Challenge"),
  ephemeral = ProtoField.bytes("gaussip.ephemeral", "Ephemeral key"),
  pairing = ProtoField.bytes("gaussip.pairing", "Pairing message"),
  epoch = ProtoField.uint8("gaussip.epoch", "Epoch", base.DEC, nil, 0x07),
  counter = ProtoField.uint16("gaussip.counter", "Counter"),
  sealed = ProtoField.bytes("gaussip.sealed", "Sealed"),
  tick = ProtoField.uint16("gaussip.tick", "Tick", base.DEC, nil, 0x7FFF),
  part = ProtoField.uint16("gaussip.part", "Part", base.DEC, nil, 0x8000),
  control = ProtoField.uint8("gaussip.control", "Control", base.DEC, CONTROLS),
  control_fields = ProtoField.bytes("gaussip.control_fields", "Control fields"),
  audio = ProtoField.bytes("gaussip.audio", "Audio"),
  tag = ProtoField.bytes("gaussip.tag", "Tag"),
  mac = ProtoField.bytes("gaussip.mac", "MAC"),
}
gaussip.fields = fields

local too_short = ProtoExpert.new("gaussip.too_short", "Too short for its type",
  expert.group.MALFORMED, expert.severity.ERROR)
gaussip.experts = { too_short }

-- What follows the type byte: a field's name and its bytes. REST takes what the others leave, and
-- a field named in `also` shares the bytes.
local REST = 0
local LAYOUTS = {
  HELLO = { { "version", 1 }, { "mode", 1 }, { "random", 8 }, { "mac", TAG_BYTES } },
  CHALLENGE = { { "version", 1 }, { "verdict", 1 }, { "challenge", 8 }, { "mac", TAG_BYTES } },
  INIT = {
    { "challenge", 8 }, { "ephemeral", KEY_BYTES }, { "sealed", REST }, { "tag", TAG_BYTES },
    { "mac", TAG_BYTES },
  },
  RESPONSE = {
    { "ephemeral", KEY_BYTES }, { "sealed", REST }, { "tag", TAG_BYTES }, { "mac", TAG_BYTES },
  },
  PAIRING = { { "pairing", REST } },
  DATA = { { "counter", 2 }, { "sealed", REST }, { "tag", TAG_BYTES } },
  ["Plaintext DATA"] = {
    { "counter", 2 }, { "tick", 2, also = "part" }, { "control", 1 }, { "control_fields", 4 },
    { "audio", REST }, { "tag", TAG_BYTES },
  },
}

-- Adds the fields of a layout to the tree, unless the frame is too short for them.
local function add_fields(layout, frame, tree)
  local spare = frame:len() - 1
  for _, field in ipairs(layout) do spare = spare - field[2] end
  if spare < 0 then return false end

  local offset = 1
  for _, field in ipairs(layout) do
    local length = field[2] == REST and spare or field[2]
    if length > 0 then tree:add_le(fields[field[1]], frame(offset, length)) end
    if field.also then tree:add_le(fields[field.also], frame(offset, length)) end
    offset = offset + length
  end
  return true
end

function gaussip.dissector(frame, packet, root)
  if frame:len() == 0 then return 0 end
  local first = frame(0, 1):uint()
  local is_data = first >= SEALED_DATA and first <= LAST_DATA
  local epoch = is_data and first % 8 or 0
  local info = TYPES[first - epoch]
  if not info then return 0 end

  local tree = root:add(gaussip, frame())
  tree:add(fields.type, frame(0, 1), first - epoch)
  if is_data then tree:add(fields.epoch, frame(0, 1)) end
  if not add_fields(LAYOUTS[info], frame, tree) then
    tree:add_proto_expert_info(too_short)
  elseif is_data then
    info = string.format("%s, epoch %d, counter %d", info, epoch, frame(1, 2):le_uint())
  elseif info == "CHALLENGE" and frame(2, 1):uint() ~= 0 then
    info = "CHALLENGE, refused: " .. (VERDICTS[frame(2, 1):uint()] or "unknown reason")
  end
  packet.cols.protocol = "gaussip"
  packet.cols.info = info
  return frame:len()
end

DissectorTable.get("wpan.panid"):add(PAN_ID, gaussip)
