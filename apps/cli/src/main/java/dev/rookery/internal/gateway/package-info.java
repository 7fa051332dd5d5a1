/** The HTTP gateway: any service's commands as JSON, with an OpenAPI description. It is a client of the cluster. */
@NullMarked
package dev.rookery.internal.gateway;

import org.jspecify.annotations.NullMarked;
