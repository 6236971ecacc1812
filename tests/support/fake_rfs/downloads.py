"""What RFS stores lies in the test's MinIO, and is handed out as a redirect to a pre-signed address."""

import uuid


class Store:
    minio = bucket = None

    def use(self, minio):
        self.minio, self.bucket = minio, minio.bucket()

    def redirect(self, content):
        where = {"Bucket": self.bucket, "Key": str(uuid.uuid4())}  # the name says nothing of the content
        self.minio.client.put_object(Body=content, **where)
        return 307, b"", {"Location": self.minio.client.generate_presigned_url("get_object", where, 300)}
