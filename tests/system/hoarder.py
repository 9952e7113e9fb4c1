"""A stand-in for the daemon that takes volumes, and is slow to acknowledge them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc

from program import generated_messages
from waiting import until


class Hoarder:
    """Acknowledges nothing until a second after it has that many volumes."""

    def __init__(self, volumes):
        self.v1, self.volumes, self.received = generated_messages(), volumes, 0
        call = grpc.stream_stream_rpc_method_handler(
            self.send_run, self.v1.ScannerMessage.FromString, lambda ack: ack.SerializeToString()
        )
        self.server = grpc.server(
            ThreadPoolExecutor(1),
            [grpc.method_handlers_generic_handler("boldloop.v1.ScannerService", {"SendRun": call})],
            options=[("grpc.max_receive_message_length", -1)],
        )
        self.address = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"

    def __enter__(self):
        self.server.start()
        return self

    def __exit__(self, *_):
        self.server.stop(1).wait()

    def read(self, messages):
        for message in messages:
            if message.HasField("end"):
                return
            self.received += message.HasField("volume")

    def send_run(self, messages, _context):
        reader = threading.Thread(target=self.read, args=[messages])
        reader.start()
        yield self.v1.Acknowledgement()
        until(lambda: self.received >= self.volumes)
        time.sleep(1)
        self.hoarded = self.received
        yield self.v1.Acknowledgement(next_volume=self.hoarded)
        reader.join()
        yield self.v1.Acknowledgement(
            next_volume=self.received, decided_volumes=self.received, outcome="RUN_OUTCOME_COMPLETE"
        )
