"""As `launch`, with 2 parameter servers and 2 trainers by default."""

from paddle.distributed.launch import launch

if __name__ == "__main__":
    launch(with_servers=True)
